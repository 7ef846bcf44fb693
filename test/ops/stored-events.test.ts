import { afterAll, beforeAll, expect, test } from 'vitest';
import { count, report, snapshot } from '../support/events.js';
import { note, type OperatorStack, startOperatorStack } from './operator.js';

let stack: OperatorStack;
beforeAll(async () => {
  stack = await startOperatorStack();
});
afterAll(() => stack.stop());

test('events that reached nobody are listed in groups, and each is replayed once', async () => {
  const alerts = 1200;
  await stack.database.query(`
    SELECT count(belfry_publish('alert-' || n, 'system.alert', '{"title": "Disk", "message": "Full", "roles": ["night"]}'))
    FROM generate_series(1, ${alerts}) AS n`);
  await stack.deliver(note('lonely', 'T1', { group: 'empty' }));
  const replayable = () => count(stack, "tb_event_outcome WHERE outcome = 'no_recipient'");
  expect(await stack.text('no-recipient', 'list')).toMatch(
    /^1200 +system.alert +No enabled member: role night\n.*\n1 +note.open +No enabled member: group empty\n/,
  );
  expect(await report(stack, 'no-recipient', 'list', '--type', 'note.open')).toMatchObject([
    { event_id: 'lonely', empty_groups: ['empty'], target_id: 'T1' },
  ]);
  expect(await stack.refusal('replay', '--no-recipient')).toContain('--all');
  expect(await report(stack, 'replay', '--all')).toEqual({ replayed: 0 });

  // They reach nobody again, some of them before the command has ended.
  expect(await report(stack, 'replay', '--no-recipient', '--all')).toEqual({ replayed: alerts + 1 });
  await expect.poll(replayable).toBe(alerts + 1);

  await stack.deliver(snapshot('account', 'n1', { roles: ['night'] }));
  expect(await report(stack, 'replay', '--no-recipient', '--type', 'system.alert')).toEqual({ replayed: alerts });
  await expect.poll(() => count(stack, 'tb_notification')).toBe(alerts);
  expect(await count(stack, "tb_audit_event WHERE action = 'operator.replay'")).toBe(2 * alerts + 1);
  expect(await stack.text('no-recipient', 'list')).toMatch(/^\S+ {2}lonely {2}note.open .*\n$/);
});

test('many dead letters are grouped by type and reason, but not in JSON or with --each', async () => {
  await stack.database.query(`
    INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, reason, subject, payload, recorded_at)
    SELECT 'dead-' || n, gen_random_uuid(), 'a.b', 'dead_letter', 5,
      CASE WHEN n <= 30 THEN 'There is no shop s' || n || '.' ELSE E'Why? \\x1b[2J' END, 'belfry.events.a.b', '{}',
      '2027-01-01Z'::timestamptz + n * interval '1 second'
    FROM generate_series(1, 32) AS n`);
  expect((await stack.text('dead-letters', 'list')).split('\n')).toEqual([
    '30  a.b  There is no shop s1. (and similar)',
    '  from 2027-01-01T00:00:01.000Z to 2027-01-01T00:00:30.000Z; the oldest is dead-1',
    '2  a.b  Why? \\u001b[2J',
    '  from 2027-01-01T00:00:31.000Z to 2027-01-01T00:00:32.000Z; the oldest is dead-31',
    '32 events in all. --each or --json lists every one.',
    '',
  ]);
  expect((await stack.text('dead-letters', 'list', '--each')).match(/dead-\d+/g)).toHaveLength(32);
  const letters = await report(stack, 'dead-letters', 'list');
  expect(letters).toHaveLength(32);
  expect(letters[0]).toEqual({
    event_id: 'dead-1',
    type: 'a.b',
    reason: 'There is no shop s1.',
    attempts: 5,
    failed_at: '2027-01-01T00:00:01.000Z',
    bytes: 2,
  });
  expect(await report(stack, 'dead-letters', 'show', 'dead-1')).toEqual([{ ...letters[0], event: '{}' }]);
  expect(await stack.text('dead-letters', 'show', '--type', 'no.such')).toBe(
    'Nothing that matches is a dead letter.\n',
  );
});

test('discarding audits each reason as it was, and leaves events that reached nobody alone', async () => {
  await stack.deliver(note('kept', 'T2', {}));
  const reason = 'it\'s ? a \\? $1 "quoted"';
  await stack.database.query(
    `INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, reason, payload)
     VALUES ($1, gen_random_uuid(), 'note.open', 'dead_letter', 1, $1, '{}')`,
    [reason],
  );
  expect(await report(stack, 'dead-letters', 'discard', '--type', 'note.open')).toEqual({ discarded: 1 });
  expect(
    await stack.database.query("SELECT event_id, detail FROM tb_audit_event WHERE action = 'operator.discard'"),
  ).toEqual([{ event_id: reason, detail: { reason } }]);
  expect(await report(stack, 'no-recipient', 'list', 'kept')).toHaveLength(1);
});

test('an event that reached nobody can be discarded, which drops its bytes and leaves dead letters alone', async () => {
  await stack.deliver(note('unwanted', 'T3', {}));
  expect(await stack.refusal('no-recipient', 'discard')).toContain('--all');
  expect(await stack.refusal('no-recipient', 'discard', 'dead-1')).toContain('not an event that reached nobody');
  expect(await report(stack, 'no-recipient', 'discard', 'unwanted', '--operator', 'ann')).toEqual({ discarded: 1 });
  expect(await report(stack, 'trace', 'unwanted')).toMatchObject({ outcome: 'no_recipient', discarded: true });
  expect(await stack.refusal('replay', 'unwanted')).toContain('was discarded');
  expect(await count(stack, "tb_audit_event WHERE action = 'operator.discard' AND actor = 'operator:ann'")).toBe(1);
  await report(stack, 'no-recipient', 'discard', '--all');
  expect(await stack.database.query('SELECT DISTINCT outcome FROM tb_event_outcome WHERE payload IS NOT NULL')).toEqual(
    [{ outcome: 'dead_letter' }],
  );
});
