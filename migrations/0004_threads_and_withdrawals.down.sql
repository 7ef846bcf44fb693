DROP FUNCTION belfry_withdrawals;
DROP TABLE tb_category_retention, tb_skipped_recipient, tb_preference, tb_withdrawal;
ALTER TABLE tb_event_outcome
  DROP published_at, DROP published_seq, DROP left_alone, DROP empty_groups, DROP target_type, DROP target_id;
-- NOT VALID keeps the rows of other categories.
ALTER TABLE tb_notification
  DROP thread, DROP muted, DROP withdrawn_at, ALTER event_id RESET (n_distinct),
  ADD CONSTRAINT tb_notification_category_check CHECK (category IN ('approval', 'expiry', 'sync', 'system')) NOT VALID;
