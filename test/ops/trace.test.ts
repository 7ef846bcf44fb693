import { hostname } from 'node:os';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.js';
import { count, report, snapshot } from '../support/events.js';
import { runCli } from '../support/processes.js';
import { membership, note, type OperatorStack, PRIVATE_TEXT, startOperatorStack } from './operator.js';

let stack: OperatorStack;
beforeAll(async () => {
  stack = await startOperatorStack();
});
afterAll(() => stack.stop());

const trace = (...args: string[]) => report(stack, 'trace', ...args);
const outcomes = async (...args: string[]) =>
  (await trace(...args)).map((event) => `${event.event_id} ${event.outcome}`);
const lastAudit = async () =>
  (
    await stack.database.query("SELECT * FROM tb_audit_event WHERE actor LIKE 'operator:%' ORDER BY id DESC LIMIT 1")
  )[0];

test('a target has the events that were delivered, reached nobody or are failing, newest first', async () => {
  await stack.deliver(note('sent', 'T1', { account: 'a' }), note('elsewhere', 'T2', { account: 'a' }));
  await stack.deliver(note('nobody', 'T1', { group: 'empty' }));
  await stack.deliver(note('failing', 'T1', { shop: 'unknown' }));
  expect(await trace('--target', 'task:T1')).toMatchObject([
    { event_id: 'failing', outcome: 'pending' },
    { event_id: 'nobody', outcome: 'no_recipient', empty_groups: ['empty'] },
    { event_id: 'sent', outcome: 'delivered', written: 1, withdrawn: false },
  ]);
  expect(await lastAudit()).toMatchObject({ action: 'operator.trace', detail: { target: 'task:T1' } });
  expect(await trace('--target', 'refund_detail:T1')).toEqual([]);

  const { stdout, stderr } = await stack.cli(['trace', '--target', 'task:T1', '--limit', '2']);
  expect(stdout).toContain('Groups without members: empty');
  expect(stdout).not.toContain('sent');
  expect(stderr).toContain('only the newest 2');
});

test("a person's events are written, read, muted, withdrawn or skipped with the reason, and have no text", async () => {
  const to = { account: 'p' };
  await stack.deliver(note('p-written', 'P1', to), note('p-read', 'P2', to), note('p-withdrawn', 'P3', to));
  await stack.deliver(note('p-customer', 'P1', { customer: 'p' }), note('p-excepted', 'P4', { ...to, except: 'p' }));
  await stack.database.query(`
    UPDATE tb_notification SET is_read = true, read_at = now() WHERE event_id = 'p-read';
    INSERT INTO tb_preference (recipient_kind, recipient_id, muted_types) VALUES ('account', 'p', '{note.open}')`);
  await stack.text('withdraw', 'p-withdrawn');
  await stack.deliver(note('p-muted', 'P5', to));
  await stack.deliver(snapshot('account', 'p', { enabled: false }), note('p-disabled', 'P1', to));

  expect(await trace('--account', 'p')).toMatchObject([
    { event_id: 'p-disabled', outcome: 'skipped', reason: 'disabled', type: 'note.open' },
    { event_id: 'p-muted', outcome: 'muted', read_at: null },
    { event_id: 'p-excepted', outcome: 'skipped', reason: 'excepted' },
    { event_id: 'p-withdrawn', outcome: 'withdrawn', expired: false },
    { event_id: 'p-read', outcome: 'read' },
    { event_id: 'p-written', outcome: 'written', target: 'task:P1' },
  ]);
  expect(await outcomes('--customer', 'p')).toEqual(['p-customer written']);
  expect(await outcomes('--account', 'p', '--target', 'task:P1')).toEqual(['p-disabled skipped', 'p-written written']);
  expect(await lastAudit()).toMatchObject({ action: 'operator.trace', detail: { account: 'p', target: 'task:P1' } });
  for (const json of [[], ['--json']]) {
    expect(await stack.text('trace', '--account', 'p', '--target', 'task:P1', ...json)).not.toContain(PRIVATE_TEXT);
  }

  await stack.deliver(snapshot('account', 'p', { version: 2 }));
  await stack.text('replay', 'p-disabled');
  await expect.poll(() => count(stack, "tb_notification WHERE event_id = 'p-disabled'")).toBe(1);
  expect(await outcomes('--account', 'p', '--target', 'task:P1')).toEqual(['p-disabled muted', 'p-written written']);

  await stack.database.query("UPDATE tb_notification SET is_read = false, read_at = NULL WHERE event_id = 'p-muted'");
  expect(await outcomes('--account', 'p', '--target', 'task:P5')).toEqual(['p-muted written']);
});

test("someone who was not among an event's recipients is told so, with what the directory has of them", async () => {
  await stack.deliver(
    snapshot('account', 'q', { roles: ['ops'] }),
    membership('red\u202e', 'q'),
    membership('blue', 'other'),
    note('for-blue', 'Q1', { group: 'blue' }),
  );
  const text = await stack.text('trace', '--account', 'q', '--target', 'task:Q1');
  expect(text).toMatch(/for-blue.*Not among its recipients: account q.*as enabled.*Roles: ops.*Groups: red\\u202e/s);
  expect(await stack.text('trace', '--account', 'stranger')).toContain('no snapshot of account stranger');
});

test('withdraw hides an event, also one that comes later, and names the operator', async () => {
  const id = "it's ? a \\? $1";
  await stack.deliver(note(id, 'W1', { account: 'w' }));
  expect(await trace(id)).toMatchObject({ outcome: 'delivered', withdrawn: false });
  expect(await report(stack, 'withdraw', id, '--operator', 'on-call')).toMatchObject({ known: true });
  expect(await lastAudit()).toMatchObject({ action: 'operator.withdraw', event_id: id, actor: 'operator:on-call' });
  expect(await stack.text('withdraw', 'later')).toContain('check its spelling');
  await stack.deliver(note('later', 'W1', { account: 'w' }));

  expect(await count(stack, "tb_notification WHERE recipient_id = 'w' AND withdrawn_at IS NOT NULL")).toBe(2);
  expect(await trace(id)).toMatchObject({ outcome: 'delivered', withdrawn: true });
  expect(await stack.text('trace', 'later')).toContain('withdrawn: true');
});

test('a withdrawal by target shows in the traces of the events before it, whether they reached anybody or not', async () => {
  const withdrawal = {
    event_id: 'resolved',
    type: 'notification.withdrawn',
    data: { type: 'note.open', target_id: 'W2' },
  };
  const both = (when: string) => [note(`${when}-sent`, 'W2', { account: 'w2' }), note(`${when}-nobody`, 'W2', {})];
  await stack.deliver(...both('before'), withdrawal, ...both('after'));
  const withdrawn = (await trace('--target', 'task:W2')).filter((event) => event.withdrawn);
  expect(withdrawn.map((event) => event.event_id).sort()).toEqual(['before-nobody', 'before-sent']);
  expect(await trace('before-sent')).toMatchObject({ withdrawn: true });
  expect(await trace('after-nobody')).toMatchObject({ withdrawn: false });
  expect(await stack.refusal('withdraw', 'resolved')).toContain('no notifications to withdraw');
});

test('withdraw publishes to an outbox in another database, and audits nothing if it cannot', async () => {
  const business = await createDatabase({ migrated: false });
  onTestFinished(() => business.drop());
  const env = { ...stack.env, OUTBOX_DATABASE_URL: business.url, OUTBOX_SCHEMA: 'Orders' };
  expect((await runCli(['withdraw', 'far'], { env })).stderr).toContain('not migrated');
  expect(await count(stack, "tb_audit_event WHERE event_id = 'far'")).toBe(0);

  await runCli(['migrate', '--outbox-only'], { env });
  const { withdrawal_id } = JSON.parse((await runCli(['withdraw', 'far', '--json'], { env })).stdout);
  expect(await business.query('SELECT event_id, data FROM "Orders".tb_outbox_event')).toEqual([
    { event_id: withdrawal_id, data: '{"event_id":"far"}' },
  ]);
  expect(await count(stack, "tb_audit_event WHERE event_id = 'far'")).toBe(1);
});

test('what release 0.1.0 recorded, and imported notifications, are traced too', async () => {
  await stack.database.query(`
    INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, recipients)
    VALUES ('old', md5('old')::uuid, 'refund.approved', 'delivered', 1, 3);
    INSERT INTO tb_audit_event (action, event_id, actor, detail) VALUES ('event.recipients_left_alone', 'old',
      'notification-writer', jsonb_build_object('digest', md5('old')::uuid, 'left_alone', 2));
    INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_key)
    VALUES ('imported', 'account', 'i', 'system', 'system.alert', 'info', '', '', 'system_config', 'smtp')`);
  expect(await trace('old')).toMatchObject({ written: 1, left_alone: 2, empty_groups: [], withdrawn: false });
  expect(await outcomes('--target', 'system_config:smtp')).toEqual(['imported delivered']);
});

test('the audit has the name in BELFRY_OPERATOR, else the login, else the user id and host', async () => {
  const nameless = { ...stack.env, BELFRY_OPERATOR: undefined, SUDO_USER: undefined, USER: undefined };
  for (const [env, actor] of [
    [{ BELFRY_OPERATOR: 'on-call', USER: 'node' }, 'operator:on-call'],
    [{ BELFRY_OPERATOR: '', USER: 'support' }, 'operator:support'],
    [{}, `operator:${process.getuid()}@${hostname()}`],
  ]) {
    await runCli(['trace', 'any'], { env: { ...nameless, ...env } });
    expect(await lastAudit()).toMatchObject({ actor });
  }
});

test.each([
  [[], 'Give either an event id'],
  [['id', '--account', '1'], 'Give either an event id'],
  [['--account', '1', '--customer', '1'], 'only one of'],
  [['--account', ''], '--account takes an id'],
  [['--target', '1001'], 'such as refund_detail:1001'],
  [['--account', '1', '--limit', '0'], 'from 1 to 10000'],
])('trace %j is refused', async (args, message) => {
  expect(await stack.refusal('trace', ...args)).toContain(message);
});
