import { type Chore, daysAgo } from '../chore.js';
import { OUTCOME_KEPT_DAYS } from './outcomes.js';

/** The record of who was skipped. Only traces read it, so it goes no later than the event's outcome. */
export const SKIPPED_RECIPIENTS: Chore = {
  names: ['skipped_recipients'],
  table: 'tb_skipped_recipient',
  due: { sql: `created_at < ${daysAgo(OUTCOME_KEPT_DAYS)}` },
};
