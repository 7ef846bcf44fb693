DROP FUNCTION belfry_check_lease;
ALTER TABLE tb_stream_checkpoint DROP deliveries;
