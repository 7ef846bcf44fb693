ALTER FUNCTION belfry_is_erased RESET enable_seqscan;
ALTER FUNCTION belfry_drop_payloads RESET enable_seqscan;
