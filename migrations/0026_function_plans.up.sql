-- A connection keeps a function's plan. One that was made for a small table would scan it, however large it has become.
ALTER FUNCTION belfry_is_erased SET enable_seqscan = off;
ALTER FUNCTION belfry_drop_payloads SET enable_seqscan = off;
