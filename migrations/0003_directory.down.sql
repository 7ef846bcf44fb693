DROP FUNCTION belfry_role_members;
DROP TABLE tb_directory_shop;
DROP TABLE tb_directory_recipient;
