DROP TABLE tb_audit_event;
DROP TABLE tb_outbox_relay;
DROP TABLE tb_outbox_receipt;
DROP TABLE tb_event_outcome;
