import type { Chore } from '../chore.js';
import { OUTCOME_CUTOFF } from './outcomes.js';

// A subject is 'event EVENT_ID' or 'target TYPE TARGET_ID'.
const DUE = `
  -- Nothing that was published before it is still in the stream, or waits in an outbox.
  recorded_at < (SELECT least(${OUTCOME_CUTOFF}, min(oldest_at)) FROM tb_outbox_relay)
  -- The event that it names is forgotten, so it can be neither retried, replayed nor traced.
  AND NOT EXISTS (
    SELECT FROM tb_event_outcome
    WHERE starts_with(tb_withdrawal.subject, 'event ') AND event_id = substr(tb_withdrawal.subject, length('event ') + 1)
    OFFSET 0)
  -- No earlier event of the type that it names can be retried or replayed. Such an event's target may not be known.
  AND NOT EXISTS (
    SELECT FROM (
      SELECT type, min(coalesce(published_at, '-infinity')) AS published_at
      FROM tb_event_outcome WHERE payload IS NOT NULL GROUP BY type
    ) earliest
    WHERE starts_with(tb_withdrawal.subject, 'target ') AND earliest.type = split_part(tb_withdrawal.subject, ' ', 2)
      AND earliest.published_at <= tb_withdrawal.published_at)`;

/** Withdrawals that have nothing left to hide. Rows that exist are hidden by their own columns. */
export const WITHDRAWALS: Chore = { names: ['withdrawals'], table: 'tb_withdrawal', due: { sql: DUE } };
