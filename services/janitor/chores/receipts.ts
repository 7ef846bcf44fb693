import { type Chore, daysAgo } from '../chore.js';

const KEPT_DAYS = 7;

/** Receipts that no relay collected. A relay that comes back publishes those rows again, and gets new receipts. */
export const RECEIPTS: Chore = {
  names: ['receipts'],
  table: 'tb_outbox_receipt',
  due: { sql: `created_at < ${daysAgo(KEPT_DAYS)}` },
};
