DROP FUNCTION belfry_drop_payloads;
DROP VIEW belfry_replayable_event;
