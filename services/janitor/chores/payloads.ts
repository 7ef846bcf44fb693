import { NO_RECIPIENT_REPLAY_DAYS } from '../../../shared/contract/constants.js';
import { type Chore, daysAgo } from '../chore.js';

/** The raw bytes of events that reached nobody and can no longer be replayed. Their outcome stays. */
export const PAYLOADS: Chore = {
  names: ['no_recipient_payloads'],
  table: 'tb_event_outcome',
  due: {
    sql: `outcome = 'no_recipient' AND payload IS NOT NULL AND recorded_at < ${daysAgo(NO_RECIPIENT_REPLAY_DAYS)}`,
  },
  set: 'payload = NULL, subject = NULL',
};
