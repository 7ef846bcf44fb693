-- Why fields of the latest snapshot were left out, such as an unknown time zone. Null if none was.
ALTER TABLE tb_directory_recipient ADD COLUMN unusable text[];
