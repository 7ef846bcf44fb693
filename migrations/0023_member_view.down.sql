-- The view gives the same rows as before, so it stays.
SELECT;
