CREATE TABLE tb_directory_recipient (
  kind text COLLATE "C" NOT NULL,
  id text COLLATE "C" NOT NULL,
  version bigint NOT NULL,
  enabled boolean NOT NULL,
  deleted boolean NOT NULL,
  roles text[] COLLATE "C" NOT NULL,
  updated_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (kind, id)
);
-- Without a pending list, which every look-up would have to read through.
CREATE INDEX ix_directory_recipient_roles ON tb_directory_recipient USING gin (roles) WITH (fastupdate = off)
  WHERE enabled AND NOT deleted;
CREATE INDEX ix_directory_recipient_inactive ON tb_directory_recipient (id) WHERE deleted OR NOT enabled;

CREATE TABLE tb_directory_shop (
  id text COLLATE "C" PRIMARY KEY,
  version bigint NOT NULL,
  primary_account_id text COLLATE "C" NOT NULL,
  salesperson_id text COLLATE "C",
  updated_at timestamptz NOT NULL DEFAULT now()
);

-- A function hides this look-up's cost. Were it inlined, a large directory would make PostgreSQL compile (JIT) every
-- statement that writes a batch, whether the batch names a role or not.
CREATE FUNCTION belfry_role_members(wanted text[]) RETURNS text[] LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN ARRAY(SELECT id FROM tb_directory_recipient WHERE enabled AND NOT deleted AND roles && wanted COLLATE "C");
END
$$;
