ALTER TABLE tb_database_rewind DROP stream_is_newer;
