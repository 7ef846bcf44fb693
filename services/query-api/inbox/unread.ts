import type { Database, Statement } from '../../../shared/database/database.js';
import { Lane } from './lane.js';
import { NEWEST_FIRST, prepared, type Scope, SHARED_ROWS, SHOWN, sentTo, unseen } from './scope.js';

/**
 * Counts a recipient's unread rows under each of the named SQL conditions, from the unread index alone. Inboxes that
 * prove large are counted again in a lane of their own, so that they hold up nobody else.
 */
export function unreadCounter<Name extends string>(
  database: Database,
  scope: Scope,
  conditions: Record<Name, string>,
): (recipientId: string) => Promise<Record<Name, number>> {
  type Counts = Record<Name, number>;
  const counts = Object.entries(conditions)
    .map(([name, condition]) => `count(*) FILTER (WHERE ${condition} AND ${SHOWN})::int AS ${name}`)
    .join(', ');
  const unread = `tb_notification WHERE ${sentTo(scope, 'asked.recipient')} AND NOT is_read`;
  const forEach = (tally: string): Statement =>
    prepared(`
      SELECT tally.* FROM unnest(${unseen(1, 'text[]')}) WITH ORDINALITY AS asked (recipient, position),
      LATERAL (${tally}) tally ORDER BY position`);
  const whole = forEach(`SELECT ${counts} FROM ${unread}`);
  const capped = forEach(`
    SELECT count(*) = ${SHARED_ROWS} AS large, ${counts}
    FROM (SELECT category, expires_at FROM ${unread} ${NEWEST_FIRST} LIMIT ${SHARED_ROWS}) unread`);

  const shared = new Lane({ statements: 1, batch: 256 }, (ids: string[]) =>
    database.query<Counts & { large: boolean }>(capped, [ids]),
  );
  const apart = new Lane({ statements: 1, batch: 32 }, async (ids: string[]) => {
    const distinct = [...new Set(ids)];
    const tallies = await database.query<Counts>(whole, [distinct]);
    return ids.map((id) => tallies[distinct.indexOf(id)] as Counts);
  });
  return async (recipientId) => {
    const tally = await shared.ask(recipientId);
    return tally.large ? apart.ask(recipientId) : tally;
  };
}
