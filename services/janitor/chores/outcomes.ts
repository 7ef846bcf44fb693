import { type Chore, type Condition, daysAgo } from '../chore.js';

/** How long the record of an event is kept at least. */
export const OUTCOME_KEPT_DAYS = 365;

/**
 * SQL: what was recorded before this time is old, and its event has left the stream. `least` ignores a null, which is
 * what there is until a relay has seen the stream.
 */
export const OUTCOME_CUTOFF = `least(
  ${daysAgo(OUTCOME_KEPT_DAYS)}, (SELECT stream_oldest_at FROM tb_outbox_relay ORDER BY heartbeat_at DESC LIMIT 1))`;

// OFFSET 0 keeps this one index probe for each outcome, and never a join with the whole table.
const dueUnless = (keptNotification: string): string => `
  recorded_at < (SELECT ${OUTCOME_CUTOFF}) AND outcome IN ('delivered', 'no_recipient', 'discarded')
  AND NOT EXISTS (
    SELECT FROM tb_notification WHERE event_id = tb_event_outcome.event_id AND ${keptNotification} OFFSET 0)`;

/**
 * Outcomes of finished events. An outcome is what makes a redelivery a no-op, so it stays while the stream may still
 * hold its event, and while any of its notifications exists.
 */
export function outcomes(dueNotification: Condition): Chore {
  return {
    names: ['outcomes'],
    table: 'tb_event_outcome',
    due: { sql: dueUnless('true') },
    dueAfterEarlierChores: { sql: dueUnless(`NOT (${dueNotification.sql})`), values: dueNotification.values },
  };
}
