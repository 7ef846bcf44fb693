-- The stream was created after the time that the database went back to, so nobody can count what was lost in between.
ALTER TABLE tb_database_rewind ADD stream_is_newer boolean NOT NULL DEFAULT false;
