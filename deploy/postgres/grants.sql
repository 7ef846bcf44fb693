-- What each login may do in Belfry's database. Run it as the tables' owner after every `belfry migrate`.
-- It is safe to repeat. outbox-grants.sql has the outbox's tables, and audit-grants.sql is for AUDIT_RETENTION_DAYS.

-- What an earlier release, or audit-grants.sql, may have given.
REVOKE SELECT (payload, empty_roles, recorded_at) ON tb_event_outcome FROM belfry_query_api;
REVOKE UPDATE (payload, subject) ON tb_event_outcome FROM belfry_janitor;
REVOKE UPDATE ON tb_withdrawal FROM belfry_janitor;
REVOKE ALL ON tb_audit_event FROM belfry_janitor;
REVOKE DELETE ON tb_notification, tb_preference, tb_skipped_recipient FROM belfry_operator;
-- A restore with --no-privileges opens every function to everyone. These run as their owner.
REVOKE EXECUTE ON FUNCTION belfry_drop_payloads, belfry_drop_erased_preferences FROM PUBLIC;

DO $$ BEGIN
  EXECUTE format(
    'GRANT USAGE ON SCHEMA %I TO belfry_relay, belfry_writer, belfry_query_api, belfry_janitor, belfry_operator',
    current_schema());
END $$;

-- Every process checks the schema's version.
GRANT SELECT ON belfry_migration TO belfry_relay, belfry_writer, belfry_query_api, belfry_janitor;

-- These three answer belfry.ops.status.
GRANT SELECT ON tb_outbox_relay, tb_janitor_run, tb_stream_checkpoint, tb_database_rewind, belfry_replayable_event,
  tb_hold TO belfry_relay, belfry_writer, belfry_query_api;
GRANT SELECT (outcome, type, due_at, published_seq, recipients) ON tb_event_outcome TO belfry_query_api;

-- outbox-relay
GRANT INSERT, UPDATE, DELETE ON tb_outbox_relay TO belfry_relay;
GRANT SELECT, INSERT, UPDATE ON tb_outbox_location, tb_event_outcome TO belfry_relay;
GRANT SELECT, DELETE ON tb_outbox_receipt TO belfry_relay;
GRANT INSERT ON tb_audit_event TO belfry_relay;

-- notification-writer
GRANT SELECT, INSERT, UPDATE
  ON tb_notification, tb_event_outcome, tb_withdrawal, tb_skipped_recipient, tb_category_retention,
    tb_directory_recipient, tb_directory_shop, tb_directory_member, tb_outbox_location, tb_database_rewind
  TO belfry_writer;
-- For members who leave, and for erasures.
GRANT DELETE ON tb_directory_member, tb_notification, tb_preference, tb_skipped_recipient TO belfry_writer;
GRANT UPDATE ON tb_stream_checkpoint TO belfry_writer;
GRANT SELECT, INSERT ON tb_audit_event, tb_erased_tenant TO belfry_writer;
GRANT INSERT ON tb_outbox_receipt TO belfry_writer;
GRANT SELECT ON belfry_member, tb_preference TO belfry_writer;

-- query-api
GRANT SELECT, UPDATE (is_read, read_at, archived_at, unarchived_at, history) ON tb_notification TO belfry_query_api;
GRANT SELECT, INSERT, UPDATE, DELETE ON tb_preference TO belfry_query_api;

-- janitor
GRANT SELECT, DELETE
  ON tb_notification, tb_event_outcome, tb_outbox_receipt, tb_skipped_recipient, tb_withdrawal
  TO belfry_janitor;
GRANT EXECUTE ON FUNCTION belfry_drop_payloads TO belfry_janitor;
GRANT SELECT, INSERT, DELETE ON tb_janitor_run TO belfry_janitor;
GRANT SELECT ON tb_category_retention, tb_outbox_relay TO belfry_janitor;
-- It locks the rows that it deletes, and a lock needs UPDATE on one column.
GRANT UPDATE (id) ON tb_outbox_receipt TO belfry_janitor;
GRANT UPDATE (created_at) ON tb_notification, tb_skipped_recipient TO belfry_janitor;
GRANT UPDATE (recorded_at) ON tb_event_outcome, tb_withdrawal TO belfry_janitor;

-- The operator's commands. They add to the audit, and cannot change it.
GRANT SELECT
  ON belfry_migration, belfry_member, tb_notification, tb_event_outcome, tb_audit_event, tb_withdrawal, tb_preference,
    tb_skipped_recipient, tb_category_retention, tb_directory_recipient, tb_directory_shop, tb_directory_member,
    tb_outbox_relay, tb_outbox_receipt, tb_outbox_location, tb_stream_checkpoint, tb_database_rewind, tb_janitor_run,
    belfry_replayable_event, tb_erased_tenant
  TO belfry_operator;
GRANT INSERT ON tb_audit_event TO belfry_operator;
GRANT SELECT, INSERT, DELETE ON tb_hold TO belfry_operator;
GRANT UPDATE ON tb_event_outcome TO belfry_operator;
GRANT INSERT, UPDATE, DELETE ON tb_directory_recipient, tb_directory_member TO belfry_operator;
GRANT UPDATE, DELETE ON tb_directory_shop TO belfry_operator;
GRANT DELETE ON tb_erased_tenant, tb_outbox_relay TO belfry_operator;
