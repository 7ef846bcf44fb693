DROP FUNCTION @schema@.belfry_publish(text, text, jsonb);
DROP FUNCTION @schema@.belfry_publish(text, text, json);
DROP FUNCTION @schema@.belfry_publish(text, text, text);
DROP TABLE @schema@.tb_outbox_identity;
DROP TABLE @schema@.tb_outbox_event;
