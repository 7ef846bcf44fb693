ALTER TABLE tb_withdrawal DROP of_type;
ALTER TABLE tb_event_outcome DROP is_reminder;
