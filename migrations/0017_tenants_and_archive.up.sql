-- Every new column is nullable and has no default, so the table is not rewritten and a row pays only for what it uses.
ALTER TABLE tb_notification
  -- The organisation that the row belongs to. A row without one is the person's own, and shows in every tenant.
  ADD tenant text COLLATE "C",
  -- Values for the host's own rendering.
  ADD details jsonb,
  -- An archived row is always read, so the index of unread rows never holds one.
  ADD archived_at timestamptz,
  -- When a resolution last selected the row. It is read from then on, and an earlier read-all's undo leaves it so.
  ADD resolved_at timestamptz;
