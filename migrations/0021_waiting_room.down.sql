ALTER TABLE tb_stream_checkpoint DROP bulk_types;
DROP TABLE tb_hold;
DELETE FROM tb_skipped_recipient WHERE reason IN ('cancelled', 'failed');
ALTER TABLE tb_skipped_recipient
  DROP CONSTRAINT tb_skipped_recipient_reason_check,
  ADD CONSTRAINT tb_skipped_recipient_reason_check CHECK (reason IN ('disabled', 'deleted', 'excepted'));
-- What waits keeps its bytes, as a dead letter.
UPDATE tb_event_outcome SET outcome = 'dead_letter', due_at = NULL, reason = 'It was waiting when Belfry was rolled back.'
WHERE outcome = 'waiting';
UPDATE tb_event_outcome SET outcome = 'discarded' WHERE outcome = 'cancelled';
ALTER TABLE tb_event_outcome
  DROP only_recipient,
  DROP written_up_to,
  DROP CONSTRAINT tb_event_outcome_outcome_check,
  ADD CONSTRAINT tb_event_outcome_outcome_check CHECK (
    outcome IN ('retrying', 'delivered', 'no_recipient', 'dead_letter', 'discarded'));
