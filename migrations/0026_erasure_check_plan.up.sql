-- Triggers call this for each row. A plan that was made for a small directory would scan it, however large it has become.
ALTER FUNCTION belfry_is_erased SET enable_seqscan = off;
