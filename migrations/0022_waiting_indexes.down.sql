-- no transaction
DROP INDEX CONCURRENTLY IF EXISTS ix_event_outcome_recipient;
DROP INDEX CONCURRENTLY IF EXISTS ix_event_outcome_waiting;
