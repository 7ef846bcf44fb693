import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.js';
import { alert, apiData, count, lowBalance, recipientsOf, refund, report, snapshot } from '../support/events.js';
import { runCli, spawnService } from '../support/processes.js';
import { type Stack, startStack, type TestEvent } from '../support/stack.js';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack();
});
afterAll(() => stack.stop());

const inbox = (account: string) => apiData(stack, account);

const audited = (eventId: string, action: string) =>
  count(stack, `tb_audit_event WHERE event_id = '${eventId}' AND action = '${action}'`);

test("a shop's event reaches its two accounts, with the shop's name as typed", async () => {
  const name = "O'Brien & <b>Co</b> {{x}} $& ?";
  await stack.deliver(
    snapshot('shop', 's1', { primary_account_id: 'p1', salesperson_id: 'p2' }),
    lowBalance('shop', 's1', name),
  );
  expect(await recipientsOf(stack, 'shop')).toEqual(['p1', 'p2']);
  const [item] = (await inbox('p1')).items;
  expect(item).toMatchObject({ category: 'system', ref_type: 'shop_funds_overview', ref_id: 's1', is_read: false });
  expect(item.title + item.body).toContain(name);
});

test('a primary account that is also the salesperson gets one row', async () => {
  await stack.deliver(snapshot('shop', 's2', { primary_account_id: 5, salesperson_id: '5' }), lowBalance('same', 's2'));
  expect(await recipientsOf(stack, 'same')).toEqual(['5']);
});

test('an account named directly and through two roles gets one row, however often the event comes', async () => {
  const event = alert('thrice', { account_ids: ['a1'], roles: ['r1', 'r2'] });
  await stack.deliver(snapshot('account', 'a1', { roles: ['r1', 'r2'] }), event, event);
  const rows = () => stack.database.query("SELECT id, read_at FROM tb_notification WHERE event_id = 'thrice'");
  await stack.database.query("UPDATE tb_notification SET is_read = true, read_at = now() WHERE event_id = 'thrice'");
  const before = await rows();
  const reordered = '{ "roles": ["r1","r2"], "account_ids": ["a1"], "message": "Nearly full", "title": "Disk" }';
  await stack.deliver(snapshot('account', 'a2', { roles: ['r1'] }), { ...event, data: reordered });
  expect(before).toHaveLength(1);
  expect(await rows()).toEqual(before);
  expect(await audited('thrice', 'system.alert')).toBe(1);
});

test('other content under the same id adds only new recipients, and says so', async () => {
  await stack.deliver(
    alert('edited', { account_ids: ['1', '2'] }),
    alert('edited', { account_ids: ['2', '3'], title: 'New' }),
  );
  const rows = await stack.database.query(
    "SELECT recipient_id, title FROM tb_notification WHERE event_id = 'edited' ORDER BY 1",
  );
  expect(rows.map((row) => `${row.recipient_id} ${row.title}`)).toEqual(['1 Disk', '2 Disk', '3 New']);
  expect(await report(stack, 'trace', 'edited')).toMatchObject({
    outcome: 'delivered',
    versions: [
      { written: 2, left_alone: 0 },
      { written: 1, left_alone: 1 },
    ],
  });
  expect(await audited('edited', 'event.recipients_left_alone')).toBe(1);
  expect(await audited('edited', 'operator.trace')).toBe(1);
});

test('disabled and deleted recipients are skipped, strangers are not, and an empty role is named', async () => {
  await stack.deliver(
    snapshot('account', 'off', { enabled: false, roles: ['idle'] }),
    snapshot('account', 'gone', { deleted: true, roles: ['idle'] }),
    snapshot('customer', 'stranger', { enabled: false }),
    alert('some', { account_ids: ['off', 'gone', 'stranger'], roles: ['idle'] }),
  );
  expect(await recipientsOf(stack, 'some')).toEqual(['stranger']);
  expect(await report(stack, 'trace', 'some')).toMatchObject({
    outcome: 'delivered',
    skipped: 2,
    empty_roles: ['idle'],
  });
});

test('an event that reaches nobody ends as no_recipient, and only a replay sends it again', async () => {
  const event = alert('nobody', { roles: ['night'] });
  await stack.deliver(event, snapshot('account', 'n1', { roles: ['night'] }));
  await stack.deliver(event);
  expect(await report(stack, 'trace', 'nobody')).toMatchObject({ outcome: 'no_recipient', empty_roles: ['night'] });
  expect(await audited('nobody', 'event.no_recipient')).toBe(1);
  expect(await report(stack, 'replay', 'nobody')).toEqual({ replayed: 1 });
  await expect.poll(() => recipientsOf(stack, 'nobody')).toEqual(['n1']);
  expect(await report(stack, 'replay', 'nobody')).toEqual({ replayed: 0 });
});

test('each event sees the directory as it was when published, within one transaction', async () => {
  await stack.deliver(
    snapshot('account', 'o1'),
    refund('order-1', 'o1'),
    snapshot('account', 'o1', { version: 2, enabled: false }),
    refund('order-2', 'o1'),
    snapshot('account', 'o1', { version: 1 }),
    refund('order-3', 'o1'),
    snapshot('account', 'o1', { version: 2 }),
    refund('order-4', 'o1'),
  );
  const rows = await stack.database.query("SELECT event_id FROM tb_notification WHERE recipient_id = 'o1' ORDER BY id");
  expect(rows.map((row) => row.event_id)).toEqual(['order-1', 'order-4']);
});

test('a directory event does not overtake a notification of its transaction, when that commits late', async () => {
  const late = new pg.Client(stack.database.url);
  await late.connect();
  onTestFinished(() => late.end());
  const publish = ({ event_id, type, data }: TestEvent) =>
    late.query('SELECT belfry_publish($1, $2, $3::text)', [event_id, type, JSON.stringify(data)]);
  for (let n = 0; n < 30; n++) {
    await late.query('BEGIN');
    await publish(refund(`farewell-${n}`, `leaver-${n}`));
    await stack.publish(refund(`between-${n}`));
    await publish(snapshot('account', `leaver-${n}`, { enabled: false }));
    await expect.poll(() => recipientsOf(stack, `between-${n}`), { interval: 1 }).toHaveLength(1);
    await late.query('COMMIT');
    await stack.drained();
  }
  expect(await count(stack, "tb_notification WHERE event_id LIKE 'farewell-%'")).toBe(30);
});

test('an event that was corrected under its id is delivered, though the bad content fails later', async () => {
  await stack.deliver(refund('corrected'));
  await stack.deliver({ ...refund('corrected'), data: [] });
  expect(await report(stack, 'trace', 'corrected')).toMatchObject({
    outcome: 'delivered',
    versions: [{ outcome: 'delivered' }, { outcome: 'dead_letter' }],
  });
  await report(stack, 'dead-letters', 'discard', 'corrected');
});

test('forget undoes a snapshot with a wrong version', async () => {
  await stack.deliver(
    snapshot('account', 'f1', { version: 1e15, roles: ['wrong'] }),
    snapshot('account', 'f1', { version: 2 }),
  );
  expect(await report(stack, 'directory', 'show', '--account', 'f1')).toMatchObject({
    version: 1e15,
    roles: ['wrong'],
  });
  expect(await report(stack, 'directory', 'forget', '--account', 'f1')).toEqual({ forgotten: true });
  expect(await report(stack, 'directory', 'show', '--account', 'f1')).toEqual({ known: false });
  await stack.deliver(snapshot('account', 'f1', { version: 3 }), snapshot('shop', 'f1', { primary_account_id: 9 }));
  expect(await report(stack, 'directory', 'show', '--account', 'f1')).toMatchObject({ version: 3, roles: [] });
  expect((await stack.cli(['directory', 'show', '--shop', 'f1'])).stdout).toContain('primary_account_id: "9"');
});

test('a shop whose snapshot comes late is waited for', async () => {
  await stack.deliver(lowBalance('early', 'late'));
  expect(await report(stack, 'trace', 'early')).toMatchObject({
    outcome: 'pending',
    reason: expect.stringContaining('shop_id'),
  });
  await stack.deliver(snapshot('shop', 'late', { primary_account_id: 'l1' }));
  await expect.poll(() => recipientsOf(stack, 'early')).toEqual(['l1']);
  expect(await report(stack, 'trace', 'early')).toMatchObject({ outcome: 'delivered', reason: null });
});

test('a batch is listed in the order in which it was published', async () => {
  await stack.deliver(...['z', 'a', 'm'].map((name) => refund(`sorted-${name}`, 'sorted', { refund_id: name })));
  expect((await inbox('sorted')).items.map((item) => item.ref_id)).toEqual(['m', 'a', 'z']);
});

test('a NUL, half an emoji and an emoji across the limit all arrive well formed', async () => {
  const reasons = ['fine', 'a\0b', 'cut \ud83d', '😀'.repeat(2500), 'fine too'];
  await stack.deliver(...reasons.map((reason, i) => refund(`odd-${i}`, 'odd', { reason })));
  const { items } = await inbox('odd');
  expect(items).toHaveLength(5);
  for (const { body } of items) expect([body.isWellFormed(), [...body].length <= 2000]).toEqual([true, true]);
});

test('quotes, braces, backslashes and the word NULL stay as typed, in ids and in text', async () => {
  for (const word of ['NULL', '{a,b}', 'say "\\n"']) {
    await stack.deliver(alert(word, { account_ids: [word, `${word} `], title: word }));
    const rows = await stack.database.query('SELECT recipient_id, title FROM tb_notification WHERE event_id = $1', [
      word,
    ]);
    expect(rows).toEqual([word, `${word} `].map((recipient_id) => ({ recipient_id, title: word })));
  }
});

test('ids that differ only beyond 2^53 are two inboxes', async () => {
  await stack.deliver(alert('big', { account_ids: ['9007199254740992', '9007199254740993'] }));
  expect(await recipientsOf(stack, 'big')).toEqual(['9007199254740992', '9007199254740993']);
});

test('an expired event is stored with its time, and not shown', async () => {
  await stack.deliver(alert('expired', { account_ids: ['x1'], expires_at: '2020-01-01T08:00:00+08:00' }));
  const [row] = await stack.database.query("SELECT expires_at FROM tb_notification WHERE event_id = 'expired'");
  expect(row?.expires_at).toEqual(new Date('2020-01-01T00:00:00Z'));
  expect((await inbox('x1')).total).toBe(0);
});

test('a transaction that commits late is delivered, and one that rolls back is not', async () => {
  const [a, c] = await Promise.all([stack.database.pool.connect(), stack.database.pool.connect()]);
  for (const [client, id] of [
    [a, 'tx-a'],
    [c, 'tx-c'],
  ] as const) {
    await client.query('BEGIN');
    await client.query('SELECT belfry_publish($1, $2, $3)', [
      id,
      'refund.rejected',
      JSON.stringify(refund(id, 'tx').data),
    ]);
  }
  await stack.deliver(refund('tx-b', 'tx'));
  await a.query('COMMIT').finally(() => a.release());
  await c.query('ROLLBACK').finally(() => c.release());
  await stack.drained();
  const rows = await stack.database.query("SELECT event_id FROM tb_notification WHERE recipient_id = 'tx' ORDER BY id");
  expect(rows.map((row) => row.event_id)).toEqual(['tx-b', 'tx-a']);
  expect(await report(stack, 'trace', 'tx-c')).toMatchObject({ outcome: 'unknown' });
});

test('an outbox in another database has a relay of its own, and status says when that one is silent', async () => {
  const business = await createDatabase({ migrated: false });
  const env = { ...stack.env, OUTBOX_DATABASE_URL: business.url, OUTBOX_SCHEMA: 'billing' };
  expect((await runCli(['migrate', '--outbox-only'], { env })).code).toBe(0);
  await business.query('SELECT billing.belfry_publish($1, $2, $3)', [
    'far',
    'refund.rejected',
    JSON.stringify(refund('far').data),
  ]);
  expect(JSON.parse((await runCli(['trace', 'far', '--json'], { env })).stdout).outcome).toBe('pending');
  const relay = spawnService('outbox-relay', env);
  await expect.poll(() => count({ database: business }, 'billing.tb_outbox_event')).toBe(0);
  expect(await recipientsOf(stack, 'far')).toEqual(['7']);
  relay.signal('SIGKILL');
  const silent = async () => (await report(stack, 'status')).outboxes.filter((outbox) => outbox.relay === 'silent');
  await expect
    .poll(silent, { interval: 250 })
    .toMatchObject([{ name: `${new URL(business.url).pathname.slice(1)}.billing` }]);
  expect((await stack.cli(['status'])).stdout).toMatch(/\.billing .*relay SILENT/);
  await business.drop();
});
