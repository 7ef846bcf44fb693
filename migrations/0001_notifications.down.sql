DROP TABLE tb_janitor_run;
DROP TABLE tb_notification;
