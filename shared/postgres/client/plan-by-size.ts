import { prepared, type Statement } from './database.js';

const SMALL_BATCH = 200;

/**
 * Chooses how a statement is planned, by the size of its batch. Planning every small batch would add 5 ms from commit
 * to readable, at 1,000 events a second. A large one gains more from a plan of its own than that plan costs.
 */
export function planBySize(text: string): (size: number) => Statement {
  const forSmallBatches = prepared(text, { fixedPlan: true });
  return (size) => (size <= SMALL_BATCH ? forSmallBatches : text);
}
