import type { Stack, TestEvent } from './stack.js';

/** An event for one named account. */
export function refund(event_id: string, applicant_id: unknown = '7', more: object = {}): TestEvent {
  return { event_id, type: 'refund.rejected', data: { refund_id: 'R1', amount_fen: 1250, applicant_id, ...more } };
}

/** An event for any accounts and roles. */
export function alert(event_id: string, more: object): TestEvent {
  return { event_id, type: 'system.alert', data: { title: 'Disk', message: 'Nearly full', ...more } };
}

/** An event for a shop. */
export function lowBalance(event_id: string, shop_id: unknown, shop_name = '南山店'): TestEvent {
  return { event_id, type: 'wallet.low_balance', data: { shop_id, shop_name, balance_fen: 1, threshold_fen: 100 } };
}

let snapshots = 0;

/** A directory event with an id of its own. */
export function snapshot(what: 'account' | 'shop' | 'customer', id: string, fields: object = {}): TestEvent {
  const data = { [`${what}_id`]: id, version: 1, enabled: true, ...fields };
  return { event_id: `snapshot-${++snapshots}`, type: `directory.${what}.changed`, data };
}

/** Who has a row for the event, in order. */
export async function recipientsOf(stack: Stack, eventId: string): Promise<string[]> {
  const text = 'SELECT recipient_id FROM tb_notification WHERE event_id = $1 ORDER BY recipient_id';
  return (await stack.database.query(text, [eventId])).map((row) => row.recipient_id);
}

/** How many rows a table, with any condition after it, has. */
export async function count(stack: Pick<Stack, 'database'>, from: string): Promise<number> {
  return (await stack.database.query(`SELECT count(*)::int FROM ${from}`))[0]?.count;
}

/** The `data` of what query-api answers to an account's GET, at a path under the list's. */
export async function apiData(stack: Stack, account: string | number, path = '') {
  const headers = { authorization: `Bearer ${await stack.token('account', account)}` };
  return (await (await fetch(`${stack.apiUrl}/api/admin/notifications${path}`, { headers })).json()).data;
}

/** SQL: the locks on a table of this database. In each clone of the template, the table has the same id. */
export function locksOn(table: string): string {
  return `pg_locks WHERE relation = '${table}'::regclass
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
}

/** Commits `refund` events with the ids prefix1 to prefixN, and any padding, without sending them from here. */
export async function publishMany(
  stack: Pick<Stack, 'database'>,
  prefix: string,
  events: number,
  padding = 0,
): Promise<void> {
  await stack.database.query(
    `SELECT count(belfry_publish($1 || n, 'refund.approved',
       json_build_object('refund_id', n, 'amount_fen', n, 'applicant_id', n % 1000 + 1, 'padding', repeat('x', $3))))
     FROM generate_series(1, $2) AS n`,
    [prefix, events, padding],
  );
}

/** The JSON that a reporting command prints. */
export async function report(stack: Stack, ...args: string[]) {
  const { code, stdout, stderr } = await stack.cli([...args, '--json']);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** An event of notes-catalog.mjs, for whatever `recipients` may return. */
export function note(event_id: string, to: object, more: object = {}, type = 'note.open'): TestEvent {
  return { event_id, type, data: { to, ...more } };
}

/** A directory event that puts an account in a group, unless the fields say otherwise. */
export function membership(group: string, fields: object): TestEvent {
  const data = { group, version: 1, member: true, ...fields };
  return { event_id: `membership-${++snapshots}`, type: 'directory.member.changed', data };
}

/** A withdrawal of what the data selects. */
export function withdrawal(event_id: string, data: object): TestEvent {
  return { event_id, type: 'notification.withdrawn', data };
}

/** A resolution, which takes the same data as a withdrawal. */
export function resolution(event_id: string, data: object): TestEvent {
  return { event_id, type: 'notification.resolved', data };
}

/** An event of tickets-catalog.mjs. */
export function ticket(event_id: string, org_id: unknown, ticket_id: unknown, more: object, type = 'ticket.replied') {
  return { event_id, type, data: { org_id, ticket_id, ...more } };
}
