CREATE OR REPLACE FUNCTION belfry_withdrawals(subjects text[]) RETURNS jsonb LANGUAGE plpgsql VOLATILE
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('belfry.withdrawals'));
  RETURN (
    SELECT jsonb_object_agg(subject, jsonb_build_array(extract(epoch FROM published_at), published_seq))
    FROM unnest(subjects) AS asked (subject) JOIN tb_withdrawal USING (subject));
END
$$;
DROP FUNCTION belfry_check_lease;
ALTER TABLE tb_stream_checkpoint DROP deliveries;
