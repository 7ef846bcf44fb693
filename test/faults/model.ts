import type { TestDatabase } from '../support/database.js';
import { MUTING, type Planned } from './traffic.js';

const isWithdrawal = ({ event }: Planned) => event.type === 'notification.withdrawn';

/** A line for each row and each dead letter that the committed events must have led to. */
function expectedLines(committed: Planned[], erased: string[]): Set<string> {
  const withdrawnIds = new Set<string>();
  const withdrawnUpTo = new Map<string, number>();
  for (const { event, about } of committed.filter(isWithdrawal)) {
    if (about) withdrawnUpTo.set(about.target, Math.max(withdrawnUpTo.get(about.target) ?? 0, about.place));
    else withdrawnIds.add(event.data.event_id);
  }
  const lines = new Set<string>();
  const members = new Set<string>();
  for (const { event, recipients, deadLetter, about, teammate } of committed) {
    if (teammate?.becomes === 'member') members.add(teammate.id);
    if (teammate?.becomes === 'removed') members.delete(teammate.id);
    const throughRole = teammate && !teammate.becomes && members.has(teammate.id) ? [teammate.id] : [];
    if (deadLetter) lines.add(`${event.event_id} (dead letter)`);
    const withdrawn =
      withdrawnIds.has(event.event_id) || (about && about.place < (withdrawnUpTo.get(about.target) ?? 0));
    for (const recipient of [...recipients, ...throughRole].filter((id) => !erased.includes(id))) {
      lines.add(
        `${event.event_id} ${recipient} ${withdrawn ? 'hidden' : 'shown'} ${recipient === MUTING ? 'read' : 'unread'}`,
      );
    }
  }
  return lines;
}

// The dead letters of the late shops are expected, and have been replayed.
const FOUND = `
  SELECT concat_ws(' ', event_id, recipient_id, CASE WHEN expires_at <= now() THEN 'hidden' ELSE 'shown' END,
    CASE WHEN is_read THEN 'read' ELSE 'unread' END) AS line
  FROM tb_notification WHERE event_id NOT LIKE 'old-%'
  UNION ALL
  SELECT event_id || ' (dead letter)' FROM tb_audit_event
  WHERE action = 'event.dead_lettered' AND detail ->> 'reason' NOT LIKE '%shop_id is late-%'`;

/** Compares what Belfry holds with what was committed. A row in the wrong state counts as both lost and extra. */
export async function reconcile(database: TestDatabase, committed: Planned[], erased: string[]) {
  const expected = expectedLines(committed, erased);
  const rows = await database.query(FOUND);
  const found = new Set(rows.map((row) => row.line));
  const [outbox] = await database.query('SELECT count(*)::int FROM tb_outbox_event');
  return {
    lost: [...expected].filter((line) => !found.has(line)).length,
    duplicated: rows.length - found.size,
    extra: [...found].filter((line) => !expected.has(line)).length,
    outbox: outbox?.count,
  };
}
