ALTER TABLE tb_directory_recipient DROP COLUMN unusable;
