-- The product's own tables. Belfry never reads them.
CREATE SCHEMA tasks;

CREATE TABLE tasks.org (id text PRIMARY KEY, name text NOT NULL, task_count integer NOT NULL DEFAULT 0);

CREATE TABLE tasks.person (
  id text PRIMARY KEY,
  name text NOT NULL,
  language text NOT NULL DEFAULT 'en',
  version integer NOT NULL DEFAULT 0
);

CREATE TABLE tasks.member (org_id text, person_id text, PRIMARY KEY (org_id, person_id));

CREATE TABLE tasks.task (
  org_id text,
  id text,
  title text NOT NULL,
  done boolean NOT NULL DEFAULT false,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (org_id, id)
);

CREATE TABLE tasks.comment (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  org_id text NOT NULL,
  task_id text NOT NULL,
  author_name text NOT NULL,
  text text NOT NULL
);
