-- Stand-ins for your own tables. They must be in a database that has an outbox.
CREATE TABLE account (id bigint PRIMARY KEY, enabled boolean NOT NULL, locale text, time_zone text);
CREATE TABLE account_role (
  account_id bigint REFERENCES account ON DELETE CASCADE, role text, PRIMARY KEY (account_id, role));
CREATE TABLE project_member (
  project_id bigint, account_id bigint REFERENCES account ON DELETE CASCADE, PRIMARY KEY (project_id, account_id));
CREATE TABLE shop (id bigint PRIMARY KEY, owner_id bigint, salesperson_id bigint, closed boolean NOT NULL);
