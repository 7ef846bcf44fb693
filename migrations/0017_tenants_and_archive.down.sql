ALTER TABLE tb_notification DROP tenant, DROP details, DROP archived_at, DROP resolved_at;
