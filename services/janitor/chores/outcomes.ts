import { type Chore, daysAgo } from '../chore.js';
import { NOTIFICATIONS } from './notifications.js';

const KEPT_DAYS = 365;

// `least` ignores a null, which is what there is until a relay has seen the stream.
const STREAM_OLDEST = '(SELECT stream_oldest_at FROM tb_outbox_relay ORDER BY heartbeat_at DESC LIMIT 1)';

// OFFSET 0 keeps this one index probe for each outcome, and never a join with the whole table.
const dueUnless = (keptNotification: string): string => `
  outcome IN ('delivered', 'no_recipient', 'discarded') AND recorded_at < least(${daysAgo(KEPT_DAYS)}, ${STREAM_OLDEST})
  AND NOT EXISTS (
    SELECT FROM tb_notification WHERE event_id = tb_event_outcome.event_id AND ${keptNotification} OFFSET 0)`;

/**
 * Outcomes of finished events. An outcome is what makes a redelivery a no-op, so it stays while the stream may still
 * hold its event, and while any of its notifications exists.
 */
export const OUTCOMES: Chore = {
  name: 'outcomes',
  table: 'tb_event_outcome',
  due: dueUnless('true'),
  dueAfterEarlierChores: dueUnless(`(${NOTIFICATIONS.map((chore) => chore.due).join(' OR ')}) IS NOT TRUE`),
  age: 'recorded_at',
};
