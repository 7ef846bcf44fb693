DROP FUNCTION belfry_selectors, belfry_begin_write;
DROP TABLE tb_erased_tenant;
ALTER TABLE tb_event_outcome DROP tenant;
DELETE FROM tb_withdrawal WHERE strpos(subject, chr(127)) > 0 OR starts_with(subject, 'target * ');
ALTER TABLE tb_withdrawal DROP action, DROP target_type, DROP tenant, DROP recipient_kind, DROP recipient_id;
