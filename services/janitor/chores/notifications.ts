import type { Chore } from '../chore.js';
import type { Retention } from '../retention.js';

// The first comparison follows from the second. It is cheaper, and rules out most rows.
const DUE = `
  created_at < (SELECT now() - $5::int * interval '24 hours')
  AND created_at < now() - interval '24 hours' * coalesce(
    (CASE WHEN expires_at <= now() THEN $2::int[] ELSE $3::int[] END)[array_position($1::text[], category)], $4)`;

/** Notifications past their category's retention, read or not. One walk over the table serves every category. */
export function notifications({ categories, daysIfUnknown }: Retention): Chore {
  const names = categories.map((category) => category.name);
  const daysIfExpired = categories.map((category) => category.daysIfExpired);
  const daysIfShown = categories.map((category) => category.daysIfShown);
  const shortest = Math.min(...daysIfExpired, daysIfUnknown);
  return {
    names: names.map((name) => `${name}_notifications`),
    nameOfRow: "category || '_notifications'",
    table: 'tb_notification',
    due: { sql: DUE, values: [names, daysIfExpired, daysIfShown, daysIfUnknown, shortest] },
  };
}
