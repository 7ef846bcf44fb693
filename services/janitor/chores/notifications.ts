import { CATEGORIES, type Category, RETENTION_DAYS } from '../../../shared/contract/constants.js';
import { type Chore, daysAgo } from '../chore.js';

function due(category: Category): string {
  const old = `category = '${category}' AND created_at < ${daysAgo(RETENTION_DAYS[category])}`;
  // A reminder outlives its retention for as long as it is shown, which without `expires_at` is always.
  return category === 'expiry' ? `${old} AND expires_at <= now()` : old;
}

/** Notifications past their category's retention, read or not. */
export const NOTIFICATIONS: readonly Chore[] = CATEGORIES.map((category) => ({
  name: `${category}_notifications`,
  table: 'tb_notification',
  due: due(category),
  age: 'created_at',
}));
