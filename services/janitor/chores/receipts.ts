import { type Chore, daysAgo } from '../chore.js';

const KEPT_DAYS = 7;

/** Receipts that no relay collected. One that returns publishes those rows again, and gets new receipts. */
export const RECEIPTS: Chore = {
  name: 'receipts',
  table: 'tb_outbox_receipt',
  due: `created_at < ${daysAgo(KEPT_DAYS)}`,
  age: 'created_at',
};
