import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createChannel } from '../../shared/channel/index.js';
import { LOSSES } from '../faults/broker.js';
import {
  count,
  membership,
  recipientsOf,
  report,
  resolution,
  snapshot,
  ticket,
  withdrawal,
} from '../support/events.js';
import { ROOT } from '../support/run.js';
import { type Stack, startStack } from '../support/stack.js';
import catalog from '../support/tickets-catalog.mjs';

let stack: Stack;
beforeAll(async () => {
  const env = { CATALOG: join(ROOT, 'test/support/tickets-catalog.mjs'), RETRY_DELAYS: '600' };
  stack = await startStack({ env, services: ['outbox-relay', 'notification-writer'] });
});
afterAll(() => stack.stop());

const STATES = `
  SELECT concat_ws(' ', event_id, recipient_id,
    CASE WHEN expires_at <= now() THEN 'hidden' WHEN is_read THEN 'read' ELSE 'unread' END) AS line
  FROM tb_notification WHERE starts_with(event_id, $1)`;

/** A line for each row of the events whose ids start so. */
const states = async (prefix: string) => (await stack.database.query(STATES, [prefix])).map((row) => row.line).sort();

test('a row has its tenant and masked details, as a channel has, and a thread spans no tenants', async () => {
  const agent_name = 'Zoë "Z" password=Kp4vXw82q';
  const events = [7, '7', 8, undefined].map((org, n) => ticket(`own-${n}`, org, 55, { to: ['a'], agent_name }));
  await stack.deliver(...events, ticket('own-plain', null, 55, { to: ['a'] }));
  const rows = await stack.database.query(`
    SELECT tenant, details, thread, thread = hashtextextended('ticket.replied 55', 0) AS is_as_released
    FROM tb_notification WHERE event_id LIKE 'own-%' ORDER BY id`);
  const details = { agent_name: 'Zoë "Z" password=***' };
  expect(rows).toMatchObject([
    { tenant: '7', details },
    { tenant: '7', thread: rows[0].thread },
    { tenant: '8' },
    { tenant: null, is_as_released: true },
    { tenant: null, details: null },
  ]);
  expect(new Set(rows.map((row) => row.thread)).size).toBe(3);

  const channel = createChannel({ databaseUrl: stack.database.url, catalog });
  onTestFinished(() => channel.close());
  const deliveries = [];
  for await (const delivery of channel.deliveries(events[0])) deliveries.push(delivery);
  expect(deliveries).toMatchObject([{ recipient_id: 'a', tenant: '7', details }]);
});

const pick = fc.constantFrom;
const anyTicket = fc.record({
  org: pick('x', 'y', null),
  id: pick(1, 2),
  type: pick('ticket.replied', 'ticket.due'),
  to: fc.subarray(['a', 'b'], { minLength: 1 }),
});
const anySelector = fc.record({
  action: pick(withdrawal, resolution),
  form: pick('event', 'target', 'type', 'left'),
  event: fc.nat(7),
  org: pick('x', 'y', null),
  id: pick(1, 2),
  type: pick('ticket.replied', 'ticket.due'),
  person: pick('a', 'b', null),
});

/** The events of one round, whose ids, tenants and tickets are its own. */
function toEvents(steps, round: number) {
  const named = (name) => `r${round}-${name}`;
  return steps.map(({ action, form, event, org, id, type, person, to }, n) => {
    if (!action) return ticket(named(n), org && named(org), named(id), { to }, type);
    const account = person ? { account_id: person } : {};
    const target = { target_id: named(id), ...account, ...(org ? { tenant: named(org) } : { all_tenants: true }) };
    const forms = {
      event: { event_id: named(event), ...account, ...(org && { tenant: named(org) }) },
      target: { target_type: 'ticket', ...target },
      type: { type, ...target },
      left: { tenant: named(org ?? 'x'), account_id: person ?? 'a' },
    };
    return action(named(n), forms[form]);
  });
}

function expectedStates(events): string[] {
  return events.flatMap(({ event_id, type, data }, place) =>
    (data.to ?? []).map((account_id) => {
      const row = { event_id, type, account_id, target_type: 'ticket', target_id: data.ticket_id, tenant: data.org_id };
      const isSelectedBy = (action) =>
        events.some(
          ({ type, data: selector }, later) =>
            type === `notification.${action}` &&
            (selector.event_id || later > place) &&
            Object.entries(selector).every(([key, value]) => key === 'all_tenants' || row[key] === value),
        );
      const state = isSelectedBy('withdrawn') ? 'hidden' : isSelectedBy('resolved') ? 'read' : 'unread';
      return `${event_id} ${account_id} ${state}`;
    }),
  );
}

// In one batch the selectors are stored first, and the write applies them. Step by step they find the rows.
test.each([
  ['in one batch', 0, (rounds) => [rounds.flat()]],
  ['step by step', 1000, (rounds) => rounds[0].map((_, step) => rounds.map((events) => events[step]))],
])('random selectors do what a model says, %s', async (_name, firstRound, toBatches) => {
  const steps = fc.array(fc.oneof(anyTicket, anySelector), { minLength: 8, maxLength: 8 });
  const rounds = fc.sample(steps, { seed: 1, numRuns: 150 }).map((each, n) => toEvents(each, firstRound + n));
  await stack.database.query("DELETE FROM tb_notification WHERE event_id LIKE 'r%'");
  for (const batch of toBatches(rounds)) await stack.deliver(...batch);
  const expected = rounds.flatMap(expectedStates).sort();
  expect(new Set(expected.map((line) => line.split(' ')[2])).size).toBe(3);
  expect(await states('r')).toEqual(expected);
});

test('a resolution keeps the time of an earlier reading, is audited and traced, and reaches a large group', async () => {
  await stack.deliver(...Array.from({ length: 120 }, (_, n) => membership('desk', { account_id: `agent-${n}` })));
  await stack.deliver(ticket('handled', 'acme', 9, { to: ['reader', 'other'] }));
  await stack.database.query(
    "UPDATE tb_notification SET is_read = true, read_at = '2020-01-01Z' WHERE recipient_id = 'reader'",
  );
  await stack.deliver(
    resolution('done', { target_type: 'ticket', target_id: 9, tenant: 'acme' }),
    resolution('seen', { event_id: 'wide', account_id: 'agent-7' }),
    withdrawal('not-the-customer', { event_id: 'wide', customer_id: 'agent-8' }),
    ticket('wide', 'acme', 10, { group: 'desk' }),
  );
  expect(
    await stack.database.query(`
      SELECT recipient_id, read_at < '2021-01-01Z' AS was_read FROM tb_notification
      WHERE tenant = 'acme' AND resolved_at IS NOT NULL AND is_read ORDER BY 1`),
  ).toEqual([
    { recipient_id: 'agent-7', was_read: false },
    { recipient_id: 'other', was_read: false },
    { recipient_id: 'reader', was_read: true },
  ]);
  expect(await stack.database.query("SELECT action, detail FROM tb_audit_event WHERE event_id = 'done'")).toEqual([
    {
      action: 'notification.resolved',
      detail: { resolution_id: 'done', target_type: 'ticket', target_id: '9', tenant: 'acme', rows: 2 },
    },
  ]);
  const state = { tenant: 'acme', withdrawn: false, withdrawn_rows: 0, resolved_rows: 1 };
  expect(await report(stack, 'trace', 'wide')).toMatchObject(state);
  expect(await report(stack, 'trace', '--account', 'other')).toMatchObject([{ outcome: 'resolved', tenant: 'acme' }]);
});

test('a narrowed withdrawal is traced as such, and a writer of 0.2.0 finds only those that nothing narrows', async () => {
  await stack.deliver(
    ticket('part', 'p', 1, { to: ['a', 'b'] }),
    ticket('nobody-p', 'p', 3, {}),
    ticket('nobody-q', 'q', 3, {}),
  );
  await stack.deliver(
    withdrawal('w-part', { event_id: 'part', account_id: 'a' }),
    resolution('w-read', { event_id: 'part' }),
    withdrawal('w-p', { type: 'ticket.replied', target_id: 3, tenant: 'p' }),
    withdrawal('w-whole', { event_id: 'whole' }),
  );
  expect((await stack.cli(['trace', 'part'])).stdout).toMatch(
    /delivered\n {2}Tenant: p\n {2}Withdrawn for 1 recipient/,
  );
  expect(await report(stack, 'trace', '--target', 'ticket:3')).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ event_id: 'nobody-p', tenant: 'p', withdrawn: true }),
      expect.objectContaining({ event_id: 'nobody-q', tenant: 'q', withdrawn: false }),
    ]),
  );
  const [{ found }] = await stack.database.query('SELECT belfry_withdrawals($1) AS found', [
    ['event part', 'target ticket.replied 3', 'event whole'],
  ]);
  expect(Object.keys(found)).toEqual(['event whole']);
});

test('erasing a tenant deletes its rows and waiting events, stops later ones, and applies once', async () => {
  const about = (org: string) => [
    ticket(`${org}-sent`, org, 1, { to: ['a', 'b'] }),
    ticket(`${org}-waits`, org, 1, { shop: 'unknown' }),
    ticket(`${org}-nobody`, org, 1, {}),
  ];
  await stack.deliver(...about('gone'), ...about('kept'));
  expect((await stack.cli(['erase', '--tenant', 'gone'])).stderr).toMatch(/2 notifications and 2 stored events.*--yes/);
  expect((await stack.cli(['erase', '--tenant', '', '--yes'])).stderr).toContain('--tenant takes an id');
  expect((await stack.cli(['erase', '--tenant', 'gone', '--account', 'a', '--yes'])).stderr).toContain('Give one of');
  expect(await report(stack, 'erase', '--tenant', 'gone', '--yes')).toMatchObject({ deleted: { notifications: 2 } });
  await stack.deliver(
    ticket('gone-later', 'gone', 1, { to: ['a'] }),
    ticket('gone-shop', 'gone', 1, { shop: 'unknown' }),
  );
  const stored = (org: string) =>
    count(stack, `tb_event_outcome WHERE event_id LIKE '${org}-%' AND payload IS NOT NULL`);
  expect([await states('gone'), await stored('gone')]).toEqual([[], 0]);
  expect([await states('kept'), await stored('kept')]).toEqual([['kept-sent a unread', 'kept-sent b unread'], 2]);
  expect(await report(stack, 'trace', 'gone-later')).toMatchObject({ reason: 'Its tenant has been erased.' });
  expect(await stack.database.query("SELECT detail FROM tb_audit_event WHERE action = 'tenant.erased'")).toEqual([
    { detail: { tenant: 'gone', notifications: 2 } },
  ]);

  expect(await report(stack, 'directory', 'forget', '--tenant', 'gone')).toEqual({ forgotten: true });
  await stack.deliver(
    snapshot('shop', 'unknown', { primary_account_id: 'a' }),
    ticket('gone-back', 'gone', 1, { to: ['a'] }),
  );
  await LOSSES['the consumer is deleted']?.(stack.nats);
  await stack.deliver(ticket('gone-last', 'gone', 1, { to: ['b'] }));
  expect(await states('gone')).toEqual(['gone-back a unread', 'gone-last b unread']);
  expect(await recipientsOf(stack, 'kept-waits')).toEqual(['a']);
});
