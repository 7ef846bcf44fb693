-- no transaction
-- Each type is a queue of its own, so that a flood of one delays no other, and a hold can leave one out.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_event_outcome_waiting
  ON tb_event_outcome (type, due_at, published_seq) WHERE outcome = 'waiting';
-- For erasing and tracing a person.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_event_outcome_recipient
  ON tb_event_outcome (only_recipient) WHERE only_recipient IS NOT NULL;
