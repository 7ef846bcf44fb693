DROP FUNCTION belfry_timeline();
DROP FUNCTION belfry_incarnation();
DROP FUNCTION belfry_storage();
DROP TABLE tb_database_rewind;
DROP TABLE tb_stream_checkpoint;
DROP TABLE tb_outbox_location;
ALTER TABLE tb_outbox_relay DROP identity, DROP server, DROP first_heartbeat_at;
