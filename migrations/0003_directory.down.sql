DROP TABLE tb_directory_shop;
DROP TABLE tb_directory_recipient;
