ALTER FUNCTION belfry_is_erased RESET enable_seqscan;
