import type { TestDatabase } from '../support/database.js';
import { MUTING, type Planned } from './traffic.js';

/** Makes the function that says which types of event have selected a row. */
function selectorsOf(committed: Planned[]): (planned: Planned, account_id: string) => string[] {
  const byKey = new Map<string, Planned[]>();
  for (const planned of committed.filter(({ event }) => event.type.startsWith('notification.'))) {
    const { event_id, target_id, tenant } = planned.event.data;
    const key = event_id ?? target_id ?? tenant;
    if (!byKey.has(key)) byKey.set(key, []);
    byKey.get(key).push(planned);
  }
  return ({ event: { event_id, type }, about, place }, account_id) => {
    const row = { event_id, type, account_id, ...about };
    return [event_id, about?.target_id, about?.tenant]
      .flatMap((key) => byKey.get(key) ?? [])
      .filter((selector) => selector.event.data.event_id || place < selector.place)
      .filter(({ event }) =>
        Object.entries(event.data).every(([key, value]) => key === 'all_tenants' || row[key] === value),
      )
      .map(({ event }) => event.type);
  };
}

/**
 * A line for each row and each dead letter that the committed events lead to, and whether it must be there. A selected
 * reminder has a row only if the selector came after its time. `erased` has people and tenants.
 */
function expectedLines(committed: Planned[], erased: string[]): Map<string, boolean> {
  const selectedBy = selectorsOf(committed);
  const lines = new Map<string, boolean>();
  const members = new Set<string>();
  for (const planned of committed) {
    const { event, recipients, deadLetter, about, teammate } = planned;
    if (teammate?.becomes === 'member') members.add(teammate.id);
    if (teammate?.becomes === 'removed') members.delete(teammate.id);
    const throughRole = teammate && !teammate.becomes && members.has(teammate.id) ? [teammate.id] : [];
    if (deadLetter) lines.set(`${event.event_id} (dead letter)`, true);
    if (erased.includes(about?.tenant)) continue;
    for (const recipient of [...recipients, ...throughRole].filter((id) => !erased.includes(id))) {
      const types = selectedBy(planned, recipient);
      const isHidden = types.includes('notification.withdrawn');
      const isRead = recipient === MUTING || types.includes('notification.resolved');
      const line = `${event.event_id} ${recipient} ${isHidden ? 'hidden' : 'shown'} ${isRead ? 'read' : 'unread'}`;
      lines.set(line, !event.data.remind_at || types.length === 0);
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

// A selector that came after the reminder's time changes its row in a later transaction.
const REMINDERS = `
  SELECT own.event_id, own.created_at, outcome.published_at,
    own.withdrawn_at = own.created_at OR own.read_at = own.created_at AS was_selected
  FROM tb_notification own JOIN tb_event_outcome outcome USING (event_id) WHERE own.type = 'ticket.reminder'`;

/** Compares what Belfry holds with what was committed. A row in the wrong state counts as both lost and extra. */
export async function reconcile(database: TestDatabase, committed: Planned[], erased: string[]) {
  const expected = expectedLines(committed, erased);
  const rows = await database.query(FOUND);
  const found = new Set(rows.map((row) => row.line));
  const times = new Map(committed.map(({ event }) => [event.event_id, event.data.remind_at]));
  const reminders = await database.query(REMINDERS);
  const [outbox] = await database.query('SELECT count(*)::int FROM tb_outbox_event');
  return {
    lost: [...expected].filter(([line, isRequired]) => isRequired && !found.has(line)).length,
    duplicated: rows.length - found.size,
    extra: [...found].filter((line) => !expected.has(line)).length,
    early: reminders.filter((row) => row.created_at < times.get(row.event_id)).length,
    notCancelled: reminders.filter((row) => row.was_selected && row.published_at < times.get(row.event_id)).length,
    outbox: outbox?.count,
  };
}
