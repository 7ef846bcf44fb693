DROP TABLE tb_directory_member;
ALTER TABLE tb_directory_recipient DROP locale, DROP time_zone, DROP published_at, DROP published_seq;
ALTER TABLE tb_directory_shop DROP deleted, DROP published_at, DROP published_seq;
