/** The indexes, in the batch, of the events that this statement finished. The others had an outcome already. */
export interface Finished {
  delivered: number[];
  no_recipient: number[];
}

/**
 * Follows an `INSERT INTO tb_event_outcome AS known ... SELECT`. It returns only the events that had no final outcome,
 * and locks them in key order, so that two writers with the same events take turns instead of deadlocking.
 */
export const UNLESS_FINISHED = `
  ORDER BY event_id COLLATE "C", digest
  ON CONFLICT (event_id, digest) DO UPDATE
    SET outcome = excluded.outcome, attempts = greatest(known.attempts + 1, excluded.attempts), crashes = 0,
      recipients = excluded.recipients, skipped = excluded.skipped, empty_roles = excluded.empty_roles, reason = NULL,
      subject = excluded.subject, payload = excluded.payload, due_at = NULL, recorded_at = now()
    WHERE known.outcome = 'retrying'
  RETURNING event_id, digest`;

/** A filter for the rows of `recorded`. `IS TRUE` makes it a hash look-up, whatever the planner expects of the batch. */
export const WAS_RECORDED = '((event_id, digest) IN (SELECT event_id COLLATE "default", digest FROM recorded)) IS TRUE';
