-- A reminder, a bulk event and a held one wait where retries do: as an outcome with the event's bytes and a time at which
-- it is due. Their outcome is 'waiting', which a writer of 0.2.0 never picks up. 'cancelled' ends one that nobody gets.
-- The new checks only allow more, so the existing rows need no scan.
ALTER TABLE tb_event_outcome
  DROP CONSTRAINT tb_event_outcome_outcome_check,
  ADD CONSTRAINT tb_event_outcome_outcome_check CHECK (
    outcome IN ('retrying', 'delivered', 'no_recipient', 'dead_letter', 'discarded', 'waiting', 'cancelled')) NOT VALID,
  -- 'KIND ID', for an event without rows that names one person and nobody else.
  ADD only_recipient text COLLATE "C",
  -- 'KIND ID', for an event that is being written in parts: everybody up to this person has been dealt with.
  ADD written_up_to text COLLATE "C";

ALTER TABLE tb_skipped_recipient
  DROP CONSTRAINT tb_skipped_recipient_reason_check,
  ADD CONSTRAINT tb_skipped_recipient_reason_check CHECK (
    reason IN ('disabled', 'deleted', 'excepted', 'cancelled', 'failed')) NOT VALID;

-- The events of these types wait, although they are due.
CREATE TABLE tb_hold (
  type text COLLATE "C" PRIMARY KEY,
  actor text NOT NULL,
  held_at timestamptz NOT NULL DEFAULT now()
);

-- The types that have `bulk` in the catalog of the writer at work. A relay lets other events pass them.
ALTER TABLE tb_stream_checkpoint ADD bulk_types text[] NOT NULL DEFAULT '{}';
