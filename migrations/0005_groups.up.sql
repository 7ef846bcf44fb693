ALTER TABLE tb_directory_recipient
  ADD locale text,
  ADD time_zone text,
  -- Among snapshots of one version, the one that was published last wins.
  ADD published_at timestamptz,
  ADD published_seq bigint;

ALTER TABLE tb_directory_shop
  ALTER primary_account_id DROP NOT NULL,
  -- A deleted shop has no accounts.
  ADD deleted boolean NOT NULL DEFAULT false,
  ADD published_at timestamptz,
  ADD published_seq bigint;

-- Who is in each role, shop and group.
CREATE TABLE tb_directory_member (
  -- 'role:NAME', 'shop:ID' or 'group:NAME'.
  group_key text COLLATE "C" NOT NULL,
  kind text COLLATE "C" NOT NULL,
  id text COLLATE "C" NOT NULL,
  -- Someone who has left a group keeps a row, whose version stops an older event from bringing them back.
  member boolean NOT NULL DEFAULT true,
  -- Null for roles and shops, which follow their snapshots through the triggers below.
  version bigint,
  published_at timestamptz,
  published_seq bigint,
  PRIMARY KEY (group_key, kind, id)
);
CREATE INDEX ix_directory_member_person ON tb_directory_member (id);
