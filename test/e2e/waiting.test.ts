import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  count,
  locksOn,
  membership,
  recipientsOf,
  report,
  resolution,
  snapshot,
  ticket,
  withdrawal,
} from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { ROOT } from '../support/run.js';
import { type Stack, startStack, type TestEvent } from '../support/stack.js';

const CATALOG = join(ROOT, 'test/support/waiting-catalog.mjs');
const DAY = 86_400_000;

let stack: Stack;
beforeAll(async () => {
  const env = { CATALOG, RETRY_DELAYS: '0.05', LEASE_SECONDS: '2' };
  stack = await startStack({ env, services: ['outbox-relay', 'notification-writer'] });
});
afterAll(() => stack.stop());

const query = (text: string, values?: unknown[]) => stack.database.query(text, values);
const fromNow = (milliseconds: number) => new Date(Date.now() + milliseconds).toISOString();

/** Each event has a ticket of its own, with the event's id. */
const reminder = (id: string, more: object, org: unknown = 1) =>
  ticket(id, org, id, { remind_at: fromNow(DAY), ...more }, 'ticket.reminder');
const survey = (id: string, more: object, org: unknown = 1) => ticket(id, org, id, more, 'ticket.survey');
const ofTicket = (target_id: string, more = {}) => ({ target_type: 'ticket', target_id, tenant: 1, ...more });

const deliver = (...events: TestEvent[]) => stack.deliver(...events);

const outcomeOf = async (id: string) => (await query('SELECT * FROM tb_event_outcome WHERE event_id = $1', [id]))[0];
const ends = (id: string, outcome: string) => expect.poll(async () => (await outcomeOf(id))?.outcome).toBe(outcome);

/** The outcome of an event, once it no longer waits. */
async function endOf(id: string) {
  await expect.poll(async () => (await outcomeOf(id))?.outcome ?? 'waiting').not.toMatch(/waiting|retrying/);
  return (await outcomeOf(id)).outcome;
}

/** Stands for the time that passes until these reminders are due. */
const bringForward = (...ids: string[]) =>
  query("UPDATE tb_event_outcome SET due_at = now() WHERE outcome = 'waiting' AND event_id = ANY ($1)", [ids]);

const hold = (type: string) => query("INSERT INTO tb_hold (type, actor) VALUES ($1, 'test')", [type]);
const release = () => query('DELETE FROM tb_hold');

const STATES = `
  SELECT recipient_id || CASE WHEN expires_at <= now() THEN ' hidden' WHEN is_read THEN ' read' ELSE '' END AS line
  FROM tb_notification WHERE event_id = $1 ORDER BY recipient_id`;
const states = async (id: string) => (await query(STATES, [id])).map((row) => row.line);

/** A row is marked once it has been in the stream for a second. */
const allInStream = () => expect.poll(() => count(stack, 'tb_outbox_event WHERE stream_seq IS NULL')).toBe(0);

async function stopWriter() {
  stack.services['notification-writer'].signal('SIGTERM');
  await stack.services['notification-writer'].exited;
}

function startWriter(env = {}) {
  stack.services['notification-writer'] = spawnService('notification-writer', { ...stack.env, ...env });
  return stack.services['notification-writer'].ready();
}

describe('a reminder', () => {
  test('leaves its outbox at once, and is written once, not before its time', async () => {
    const remind_at = fromNow(1500);
    const event = reminder('timely', { to: ['a'], remind_at });
    await deliver(event, event, reminder('tomorrow', { to: ['a'] }), reminder('tomorrow', { to: ['a'] }));
    await ends('timely', 'delivered');
    await deliver(event);
    const rows = await query("SELECT created_at >= $1 AS on_time FROM tb_notification WHERE event_id = 'timely'", [
      remind_at,
    ]);
    expect(rows).toEqual([{ on_time: true }]);
    expect(await outcomeOf('timely')).toMatchObject({ attempts: 1, payload: null, due_at: null, only_recipient: null });
    expect(await outcomeOf('tomorrow')).toMatchObject({ outcome: 'waiting', target_id: 'tomorrow', tenant: '1' });
    expect(await states('tomorrow')).toEqual([]);
  });

  test('with no time or a past one is written at once, and one too far ahead is a dead letter', async () => {
    await deliver(
      reminder('no-time', { to: ['a'], remind_at: null }),
      reminder('past', { to: ['a'], remind_at: fromNow(-DAY) }),
      reminder('far', { to: ['a'], remind_at: fromNow(401 * DAY) }),
      reminder('misspelt', { to: ['a'], remind_at: undefined, remindAt: fromNow(DAY) }),
    );
    expect([await states('no-time'), await states('past')]).toEqual([['a'], ['a']]);
    await ends('far', 'dead_letter');
    await ends('misspelt', 'dead_letter');
    expect((await outcomeOf('far')).reason).toContain('over 400 days ahead');
    expect((await outcomeOf('misspelt')).reason).toContain('remindAt');
  });

  test('has the recipients and the muting of its day', async () => {
    await deliver(membership('day', { account_id: 'left' }), reminder('day', { group: 'day', to: ['off'] }));
    await query("INSERT INTO tb_preference VALUES ('joined', 'account', '{ticket.reminder}')");
    await deliver(
      membership('day', { account_id: 'left', member: false, version: 2 }),
      membership('day', { account_id: 'joined' }),
      snapshot('account', 'off', { enabled: false }),
    );
    await bringForward('day');
    await ends('day', 'delivered');
    expect(await states('day')).toEqual(['joined read']);
  });

  test('gives no row to whoever is selected in between, or to anybody once it has expired', async () => {
    const to = ['a', 'b', 'c'];
    const cancelled = ['by-id', 'solved', 'all-selected', 'expired'];
    await deliver(
      resolution('too-early', ofTicket('kept')),
      ...['by-id', 'solved', 'some', 'kept'].map((id) => reminder(id, { to })),
      reminder('all-selected', { to: ['a'] }),
      reminder('expired', { to, expires_at: fromNow(-1) }),
      withdrawal('w-by-id', { event_id: 'by-id' }),
      resolution('r-solved', ofTicket('solved')),
      withdrawal('w-some', ofTicket('some', { account_id: 'a' })),
      resolution('r-some', ofTicket('some', { account_id: 'b' })),
      resolution('r-all', ofTicket('all-selected', { account_id: 'a' })),
      resolution('other-tenant', ofTicket('kept', { tenant: 2 })),
    );
    await bringForward(...cancelled, 'some', 'kept');
    for (const id of cancelled) await ends(id, 'cancelled');
    await ends('some', 'delivered');
    await ends('kept', 'delivered');
    expect([await states('some'), await states('kept')]).toEqual([['c'], to]);
    for (const id of cancelled) {
      expect(await states(id)).toEqual([]);
      expect(await outcomeOf(id)).toMatchObject({ payload: null, recipients: 0, target_id: id });
    }
    expect(await outcomeOf('some')).toMatchObject({ recipients: 1, skipped: 0 });
    expect((await outcomeOf('expired')).reason).toContain('expired');
    expect(await count(stack, "tb_skipped_recipient WHERE event_id = 'some' AND reason = 'cancelled'")).toBe(2);
    expect(await count(stack, "tb_audit_event WHERE action = 'event.no_recipient'")).toBe(0);
  });

  test('that fell due while no writer ran does not overtake the resolution in the stream', async () => {
    await deliver(reminder('overdue', { to: ['a'] }));
    await stopWriter();
    // They fill more than one pull.
    await query(`
      SELECT belfry_publish('filler-' || n, 'ticket.plain', json_build_object('ticket_id', n, 'to', '["f"]'::json, 'agent_name', repeat('x ', 1000)))
      FROM generate_series(1, 700) AS n`);
    await stack.publish(resolution('r-overdue', ofTicket('overdue')));
    await allInStream();
    await bringForward('overdue');
    await startWriter();
    await ends('overdue', 'cancelled');
  });

  test('that fell due while the writer was held up does not overtake it either', async () => {
    await deliver(reminder('held-up', { to: ['a'] }));
    const letGo = await stack.database.hold('LOCK tb_preference');
    await stack.publish(ticket('slow', 1, 'slow', { to: ['a'] }));
    await expect.poll(() => count(stack, `${locksOn('tb_preference')} AND NOT granted`)).toBe(1);
    await stack.publish(resolution('r-held-up', ofTicket('held-up')));
    await allInStream();
    await bringForward('held-up');
    await letGo();
    expect(await endOf('held-up')).toBe('cancelled');
  });

  test('that was resolved is not written by a repeat which comes after its time', async () => {
    onTestFinished(release);
    await hold('ticket.reminder');
    const event = reminder('repeated', { to: ['a'], remind_at: fromNow(3000) });
    await deliver(event, resolution('r-repeated', ofTicket('repeated')));
    await stopWriter();
    await release();
    await expect.poll(() => count(stack, "tb_event_outcome WHERE event_id = 'repeated' AND due_at < now()")).toBe(1);
    await stack.publish(event);
    await allInStream();
    await startWriter();
    expect(await endOf('repeated')).toBe('cancelled');
  });

  test('that reaches nobody can be replayed, although somebody else has left its tenant', async () => {
    await deliver(reminder('unheard', { group: 'empty' }, 5), withdrawal('w-left', { tenant: 5, account_id: 'x' }));
    await bringForward('unheard');
    await endOf('unheard');
    expect(await outcomeOf('unheard')).toMatchObject({ outcome: 'no_recipient', payload: expect.any(Buffer) });
  });

  test('that fell due while nothing ran waits for the relay, which has its resolution', async () => {
    await deliver(reminder('outage', { to: ['a'] }));
    await stopWriter();
    stack.services['outbox-relay'].signal('SIGTERM');
    await stack.services['outbox-relay'].exited;
    await stack.publish(resolution('r-outage', ofTicket('outage')));
    // Stand for a minute without either, and for a relay that is slower to start.
    await query(`
      UPDATE tb_outbox_relay
      SET heartbeat_at = heartbeat_at - interval '1 minute', oldest_at = oldest_at - interval '1 minute'`);
    await query("UPDATE tb_outbox_event SET created_at = created_at - interval '30 s'");
    await query("UPDATE tb_event_outcome SET published_at = now() - interval '1 hour' WHERE event_id = 'outage'");
    await bringForward('outage');
    await startWriter({ LEASE_SECONDS: '60' });
    await expect.poll(() => stack.services['notification-writer'].output()).toContain('at work');
    stack.services['outbox-relay'] = spawnService('outbox-relay', stack.env);
    await ends('outage', 'cancelled');
    await stopWriter();
    await startWriter();
  });

  test('whose entry has gone is a dead letter on its day, and a replay delivers it', async () => {
    const event = reminder('orphan', { to: ['a'] });
    await deliver(event);
    await stopWriter();
    await startWriter({ CATALOG: join(ROOT, 'test/support/tickets-catalog.mjs') });
    await deliver(event);
    expect((await outcomeOf('orphan')).outcome).toBe('waiting');
    await bringForward('orphan');
    await ends('orphan', 'dead_letter');
    await stopWriter();
    await startWriter();
    await report(stack, 'replay', 'orphan');
    await ends('orphan', 'delivered');
    expect(await states('orphan')).toEqual(['a']);
  });
});

describe('an event whose deliverAt reads the clock', () => {
  const nudge = (id: string, more: object) => ticket(id, 1, id, { to: ['a'], ...more }, 'ticket.nudge');

  test('keeps the time that it was given first', async () => {
    await deliver(nudge('delayed', { delay_ms: DAY }));
    await bringForward('delayed');
    await ends('delayed', 'delivered');
  });

  test('does not wait again when it is replayed', async () => {
    await deliver(nudge('again', { to: [], group: 'late', delay_ms: DAY }));
    await bringForward('again');
    await ends('again', 'no_recipient');
    await deliver(membership('late', { account_id: 'a' }));
    await report(stack, 'replay', 'again');
    await expect.poll(() => states('again'), { timeout: 10_000 }).toEqual(['a']);
  });

  test('is cancelled as a reminder, although it would no longer wait', async () => {
    const night = { night_from: fromNow(-DAY), remind_at: fromNow(2000) };
    await deliver(nudge('night', night), resolution('r-night', ofTicket('night')));
    expect(await endOf('night')).toBe('cancelled');
  });

  test('is not written early when it was held before it had a time', async () => {
    const night = { night_from: fromNow(1000), remind_at: fromNow(DAY) };
    await hold('ticket.nudge');
    await deliver(nudge('evening', night));
    await setTimeout(Date.parse(night.night_from) - Date.now() + 10);
    await release();
    await expect
      .poll(async () => Date.parse((await outcomeOf('evening')).due_at) > Date.now(), { timeout: 10_000 })
      .toBe(true);
    expect(await states('evening')).toEqual([]);
    await bringForward('evening');
    await ends('evening', 'delivered');
  });
});

test('an erasure takes the bytes of what waits for that tenant or that person alone, also after a forget', async () => {
  await deliver(
    reminder('of-tenant', { to: ['a'] }, 'gone'),
    reminder('of-person', { to: ['erased'] }),
    reminder('of-both', { to: ['erased', 'b'] }),
    { event_id: 'erase-tenant', type: 'directory.tenant.erased', data: { tenant: 'gone' } },
    { event_id: 'erase-person', type: 'directory.account.erased', data: { account_id: 'erased' } },
    reminder('after-erasure', { to: ['a'] }, 'gone'),
    reminder('for-erased', { to: ['erased'] }),
    survey('bulk-for-erased', { to: ['erased'] }),
  );
  await query('DELETE FROM tb_erased_tenant');
  await bringForward('of-tenant', 'of-person', 'of-both', 'after-erasure');
  await ends('of-both', 'delivered');
  expect(await states('of-both')).toEqual(['b']);
  for (const id of ['of-tenant', 'of-person', 'after-erasure', 'for-erased', 'bulk-for-erased']) {
    expect(await outcomeOf(id)).toMatchObject({ outcome: 'cancelled', payload: null, only_recipient: null });
  }
});

test("an event that fails keeps no bytes, whether it comes just before its tenant's erasure or after it", async () => {
  const failing = (id: string) => ticket(id, 'closed', id, { to: ['a'], group: {} });
  const erasure = { event_id: 'erase-closed', type: 'directory.tenant.erased', data: { tenant: 'closed' } };
  await deliver(failing('fails-before'), erasure, failing('fails-after'));
  for (const id of ['fails-before', 'fails-after']) {
    await endOf(id);
    expect(await outcomeOf(id)).toMatchObject({ outcome: 'no_recipient', payload: null });
  }
});

test('a discarded event stays discarded when its only recipient is erased', async () => {
  await hold('ticket.due');
  await deliver(ticket('given-up', 1, 'given-up', { to: ['leaver'] }, 'ticket.due'));
  await report(stack, 'release', '--type', 'ticket.due', '--discard');
  await deliver({ event_id: 'erase-leaver', type: 'directory.account.erased', data: { account_id: 'leaver' } });
  expect(await outcomeOf('given-up')).toMatchObject({ outcome: 'discarded', only_recipient: null });
  expect(await report(stack, 'trace', 'given-up')).toMatchObject({ outcome: 'cancelled' });
});

test('released events keep their order when a batch of them does not fit into one statement', async () => {
  const to = Array.from({ length: 200 }, (_, n) => `reader-${n}`);
  const ids = Array.from({ length: 20 }, (_, n) => `flood-${n}`);
  await hold('ticket.due');
  await deliver(...ids.map((id) => ticket(id, 1, id, { to }, 'ticket.due')));
  await release();
  await expect.poll(() => count(stack, "tb_notification WHERE recipient_id = 'reader-0'")).toBe(ids.length);
  const written = await query("SELECT event_id FROM tb_notification WHERE recipient_id = 'reader-0' ORDER BY id");
  expect(written.map((row) => row.event_id)).toEqual(ids);
});

test('held events wait while others pass, and are written in order, hidden or read, on release', async () => {
  onTestFinished(release);
  await hold('ticket.due');
  await hold('ticket.reminder');
  const held = ['held-c', 'held-b', 'held-a'].map((id) => ticket(id, 1, id, { to: ['h'] }, 'ticket.due'));
  await deliver(...held, reminder('held-reminder', { to: ['h'] }));
  await bringForward('held-reminder');
  await deliver(
    withdrawal('w-held', ofTicket('held-b')),
    resolution('r-held', ofTicket('held-a')),
    survey('passes', { to: ['a'] }),
  );
  await ends('passes', 'delivered');
  expect(await count(stack, "tb_notification WHERE recipient_id = 'h'")).toBe(0);
  await release();
  await expect.poll(() => count(stack, "tb_notification WHERE recipient_id = 'h'")).toBe(4);
  const written = await query(
    "SELECT event_id FROM tb_notification WHERE recipient_id = 'h' AND type = 'ticket.due' ORDER BY id",
  );
  expect(written.map((row) => row.event_id)).toEqual(['held-c', 'held-b', 'held-a']);
  expect([await states('held-c'), await states('held-b'), await states('held-a')]).toEqual([
    ['h'],
    ['h hidden'],
    ['h read'],
  ]);
});

test.each([
  ['bulk', 'ticket.survey', 8000, 0],
  ['held', 'ticket.due', 8000, 0],
  ['large', 'ticket.survey', 200, 40_000],
])(
  'other events pass a backlog of %s ones in the outbox, in their order, and a withdrawal still selects it',
  async (name, type, events, padding) => {
    onTestFinished(release);
    await hold('ticket.due');
    await query(`
    SELECT belfry_publish('${name}-' || n, '${type}', json_build_object('ticket_id', '${name}-' || n, 'org_id', 1, 'to', '["b"]'::json,
      'padding', repeat('x', ${padding})))
    FROM generate_series(1, ${events}) AS n;
    SELECT belfry_publish('${name}-joins', 'directory.member.changed', '{"group": "${name}", "account_id": "j", "version": 1, "member": true}');
    SELECT belfry_publish('${name}-live', 'ticket.plain', '{"ticket_id": 1, "group": "${name}"}');
    SELECT belfry_publish('${name}-withdrawn', 'notification.withdrawn', '${JSON.stringify(ofTicket(`${name}-${events}`))}')`);
    await stack.drained();
    await release();
    await ends(`${name}-${events}`, 'delivered');
    expect([await states(`${name}-live`), await states(`${name}-${events}`)]).toEqual([['j'], ['b hidden']]);
    const connection = await connect({ servers: stack.nats.url });
    onTestFinished(() => connection.close());
    const { streams } = await jetstreamManager(connection);
    const lastOf = async (each: string) =>
      (await streams.getMessage('BELFRY_EVENTS', { last_by_subj: `belfry.events.${each}` })).seq;
    expect(await lastOf('ticket.plain')).toBeLessThan(await lastOf(type));
  },
);

describe('a bulk event to 6,000', () => {
  const people = Array.from({ length: 6000 }, (_, n) => `p${String(n + 1).padStart(4, '0')}`);
  beforeAll(() =>
    query(
      `WITH people AS (
         INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
         SELECT 'account', id, 1, id <> 'p3000', false, '{}' FROM unnest($1::text[]) AS id)
       INSERT INTO tb_directory_member (group_key, kind, id) SELECT 'group:crowd', 'account', unnest($1)`,
      [people],
    ),
  );
  const active = people.filter((id) => id !== 'p3000');

  /** Lets an event's first part be written, and then holds its type. */
  async function stopAfterFirstPart(event: TestEvent) {
    onTestFinished(release);
    await query(`
      CREATE OR REPLACE FUNCTION hold_type() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN INSERT INTO tb_hold (type, actor) VALUES (NEW.type, ''test''); RETURN NULL; END';
      CREATE OR REPLACE TRIGGER hold_type AFTER UPDATE ON tb_event_outcome FOR EACH ROW
      WHEN (NEW.event_id = '${event.event_id}' AND OLD.written_up_to IS NULL AND NEW.written_up_to IS NOT NULL)
      EXECUTE FUNCTION hold_type()`);
    await deliver(event);
    await expect.poll(() => count(stack, 'tb_hold')).toBe(1);
  }

  test('reaches each once, however many ways lead to them', async () => {
    await deliver(survey('wide', { group: 'crowd', everyone: true, to: ['a', 'p0001', 'p5000', 'z😀', 'zＡ'] }));
    await ends('wide', 'delivered');
    expect(await recipientsOf(stack, 'wide')).toEqual(['a', ...active, 'zＡ', 'z😀']);
    expect(await outcomeOf('wide')).toMatchObject({ recipients: 6002, left_alone: null, attempts: 1, payload: null });
    const [{ parts }] = await query(
      "SELECT count(DISTINCT created_at)::int AS parts FROM tb_notification WHERE event_id = 'wide'",
    );
    expect(parts).toBeGreaterThan(2);
  });

  test('obeys selectors and erasures between its parts, and goes on after the death of its writer', async () => {
    const event = survey('parts', { group: 'crowd' });
    await stopAfterFirstPart(event);
    expect(await outcomeOf('parts')).toMatchObject({
      outcome: 'waiting',
      recipients: 2500,
      written_up_to: 'account p2500',
    });
    await deliver(
      event,
      ...['p0002', 'p5002'].flatMap((account_id) => [
        withdrawal(`w-${account_id}`, ofTicket('parts', { account_id })),
        {
          event_id: `e-${account_id}`,
          type: 'directory.account.erased',
          data: { account_id: account_id.replace(/2$/, '3') },
        },
      ]),
    );
    stack.services['notification-writer'].signal('SIGKILL');
    await release();
    await startWriter();
    await ends('parts', 'delivered');
    const expected = active
      .filter((id) => !/^p[05]003/.test(id))
      .map((id) => (/^p[05]002/.test(id) ? `${id} hidden` : id));
    expect(await states('parts')).toEqual(expected);
  });

  test('is not blamed for a part that its last writer was still writing at the takeover', async () => {
    await query(`
      CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
      CREATE TRIGGER wait AFTER UPDATE ON tb_event_outcome FOR EACH ROW
      WHEN (NEW.event_id = 'overlap' AND NEW.written_up_to IS NOT NULL) EXECUTE FUNCTION wait()`);
    const waiters = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    const first = stack.services['notification-writer'];
    await startWriter();
    const letGo = await stack.database.hold('SELECT pg_advisory_xact_lock(1)');
    await deliver(survey('overlap', { group: 'crowd' }));
    await expect.poll(() => count(stack, waiters)).toBe(1);
    const [{ pid }] = await query(`SELECT pid FROM ${waiters}`);
    first.signal('SIGKILL');
    await first.exited;
    await query('UPDATE tb_stream_checkpoint SET leased_until = now()');
    await expect.poll(() => count(stack, `${waiters} AND pid <> ${pid}`)).toBe(1);
    await letGo();
    await endOf('overlap');
    expect(await outcomeOf('overlap')).toMatchObject({ outcome: 'delivered', attempts: 1, left_alone: null });
  });

  test('is selected in all its parts by a withdrawal that was published before they were written', async () => {
    await deliver(survey('late', { group: 'crowd' }));
    await ends('late', 'delivered');
    await query(
      `INSERT INTO tb_outbox_event (event_id, type, data, created_at)
       SELECT 'w-late', 'notification.withdrawn', $1, published_at + interval '1 ms' FROM tb_event_outcome WHERE event_id = 'late'`,
      [JSON.stringify(ofTicket('late'))],
    );
    await stack.drained();
    expect(await count(stack, "tb_notification WHERE event_id = 'late' AND withdrawn_at IS NULL")).toBe(0);
  });

  test('with other content under the same id adds only those who have no row', async () => {
    await deliver(ticket('twice', 1, 'twice', { to: ['p0001', 'p5999'] }), survey('twice', { group: 'crowd' }));
    await expect
      .poll(() => count(stack, "tb_event_outcome WHERE event_id = 'twice' AND outcome = 'delivered'"))
      .toBe(2);
    const [outcome] = await query("SELECT * FROM tb_event_outcome WHERE event_id = 'twice' AND type = 'ticket.survey'");
    expect(outcome).toMatchObject({
      left_alone: 2,
      recipients: await count(stack, "tb_notification WHERE event_id = 'twice'"),
    });
  });

  test('lets a live event and a reminder pass', async () => {
    const bulks = Array.from({ length: 8 }, (_, n) => survey(`queue-${n}`, { group: 'crowd' }));
    await deliver(reminder('passing', { to: ['a'] }));
    await stack.publish(...bulks, ticket('live', 1, 'live', { to: ['a'] }));
    await expect.poll(() => states('live')).toEqual(['a']);
    await bringForward('passing');
    await expect
      .poll(() => count(stack, "tb_event_outcome WHERE event_id LIKE 'queue-%' AND outcome = 'delivered'"))
      .toBe(8);
    const lastOf = async (pattern: string) =>
      Number((await query('SELECT max(id) FROM tb_notification WHERE event_id LIKE $1', [pattern]))[0].max);
    expect(await lastOf('live')).toBeLessThan(await lastOf('queue-0'));
    expect(await lastOf('passing')).toBeLessThan(await lastOf('queue-%'));
  });
});
