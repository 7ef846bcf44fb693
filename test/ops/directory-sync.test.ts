import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { count, locksOn, membership, report, snapshot } from '../support/events.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { runCli } from '../support/processes.js';
import { tempFolder } from '../support/run.js';
import { type OperatorStack, startOperatorStack } from './operator.js';

let stack: OperatorStack;
beforeAll(async () => {
  stack = await startOperatorStack();
});
afterAll(() => stack.stop());
beforeEach(async () => {
  await stack.database.query(`
    DELETE FROM tb_directory_recipient; DELETE FROM tb_directory_shop; DELETE FROM tb_directory_member;
    DELETE FROM tb_audit_event`);
});

/** The command for these files' contents. */
function command(files: Record<string, string>, ...args: string[]): string[] {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return ['directory', 'sync', ...Object.keys(files).flatMap((name) => [`--${name}`, join(folder, name)]), ...args];
}

/** The time, a little after everything that has been published. */
async function now(): Promise<string> {
  const [{ time }] = await stack.database.query('SELECT clock_timestamp()::text AS time FROM pg_sleep(0.003)');
  return time;
}

const applying = (files, takenAt: string, ...args: string[]) => command(files, '--taken-at', takenAt, '--yes', ...args);
const apply = async (files, ...args: string[]) => report(stack, ...applying(files, await now(), ...args));

async function people(): Promise<Record<string, string>> {
  const rows = await stack.database.query(`
    SELECT id, concat_ws(' ', 'v' || version, CASE WHEN deleted THEN 'deleted' WHEN enabled THEN 'on' ELSE 'off' END,
      nullif(array_to_string(roles, '+'), ''), locale) AS state FROM tb_directory_recipient`);
  return Object.fromEntries(rows.map(({ id, state }) => [id, state]));
}

async function members(): Promise<string[]> {
  const text =
    "SELECT substr(group_key, 7) || ' ' || id AS name FROM tb_directory_member WHERE member AND version >= 0";
  return (await stack.database.query(text)).map(({ name }) => name).sort();
}

async function withoutRelay<Result>(work: () => Promise<Result>): Promise<Result> {
  const resume = await stack.suspend('outbox-relay');
  return work().finally(resume);
}

test('it prints what differs, repairs it at the stored versions, and keeps what the files do not say', async () => {
  await stack.deliver(
    snapshot('account', 'a', { version: 7, roles: ['ops'], locale: 'de' }),
    snapshot('account', 'same', { roles: ['y', 'x'] }),
    snapshot('account', 'unlisted'),
    snapshot('shop', 's', { version: 4, primary_account_id: 'a', salesperson_id: 'same' }),
    membership('p:1', { account_id: 'a', version: 3, member: false }),
  );
  const files = {
    accounts: 'account_id,enabled,roles\na,f,finance\nsame,t,"x,y"\nnew,t,\n',
    customers: '{"customer_id": "c", "enabled": true, "locale": "zh_cn"}',
    shops: 'shop_id,primary_account_id\ns,new\n',
    members: 'group,account_id\np:1,a\n',
  };
  const before = await people();
  const preview = await stack.text(...command(files));
  expect(preview).toContain('account a: enabled true -> false, roles ["ops"] -> ["finance"]');
  expect(preview).toContain('Nothing was changed. Add --yes and --taken-at to publish 5 changes.');
  expect(await people()).toEqual(before);

  expect(await apply(files, '--operator', 'night shift')).toMatchObject({ published: 5 });
  expect(await people()).toEqual({ ...before, a: 'v7 off finance de', new: 'v0 on', c: 'v0 on zh-CN' });
  expect(await members()).toEqual(['p:1 a']);
  const shop = await report(stack, 'directory', 'show', '--shop', 's');
  expect(shop).toMatchObject({ version: 4, primary_account_id: 'new', salesperson_id: 'same' });
  expect(await stack.database.query("SELECT * FROM tb_audit_event WHERE action = 'operator.sync'")).toMatchObject([
    { actor: 'operator:night shift', detail: { accounts: { add: 1, change: 1, same: 1 } } },
  ]);
  expect(await apply(files)).toMatchObject({ published: 0 });

  await stack.deliver(snapshot('account', 'a', { version: 8 }));
  expect((await people()).a).toBe('v8 on');
});

test('a change that was applied after --taken-at wins, and whoever was created since is not pruned', async () => {
  await stack.deliver(snapshot('account', 'a'), snapshot('account', 'gone', { roles: ['ops'] }));
  const takenAt = await now();
  await stack.deliver(
    snapshot('account', 'a', { enabled: false }),
    snapshot('account', 'born'),
    membership('p:1', { account_id: 'born' }),
    membership('p:1', { account_id: 'a', member: false }),
  );
  const files = { accounts: 'account_id,enabled\na,t\n', members: 'group,account_id\np:1,a\n' };
  expect(await stack.text(...applying(files, takenAt, '--prune'))).toContain('except for the 4 records left.');
  expect(await people()).toEqual({ a: 'v1 off', born: 'v1 on', gone: 'v1 deleted ops' });
  expect(await members()).toEqual(['p:1 born']);
});

test('a row of 0.1.0 goes by when it was written', async () => {
  await stack.database.query(`
    INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles, updated_at) VALUES
      ('account', 'old', 5, true, false, '{}', now() - interval '1 day'), ('account', 'recent', 5, true, false, '{}', now())`);
  const anHourAgo = new Date(Date.now() - 3_600_000).toISOString();
  await stack.text(...applying({ accounts: 'account_id,enabled\nold,f\nrecent,f' }, anHourAgo));
  expect(await people()).toEqual({ old: 'v5 off', recent: 'v5 on' });
});

test('a second run wins with the same or a later --taken-at, and not with an earlier one', async () => {
  const [earlier, first, later] = [await now(), await now(), await now()];
  const runs = [
    [first, 'a', 'a'],
    [first, 'b', 'b'],
    [earlier, 'c', 'b'],
    [later, 'a', 'a'],
  ];
  for (const [takenAt, role, expected] of runs) {
    await stack.text(...applying({ accounts: `account_id,enabled,roles\n1,t,${role}` }, takenAt));
    expect(await people()).toEqual({ 1: `v0 on ${expected}` });
  }
});

test('an earlier change of a higher version, which arrives during the sync, does not defeat the file', async () => {
  await stack.deliver(snapshot('account', 'a'));
  const earlier = await now();
  // Like an event from a producer that publishes straight to NATS, it is not to be seen waiting in an outbox.
  const late = snapshot('account', 'a', { version: 2, taken_at: earlier });
  const takenAt = await now();
  const { running } = await withoutRelay(async () => {
    await stack.publish(late);
    const running = report(stack, ...applying({ accounts: 'account_id,enabled\na,f' }, takenAt));
    await expect.poll(() => count(stack, 'tb_outbox_event')).toBe(2);
    return { running };
  });
  expect(await running).toMatchObject({ published: 2 });
  expect(await people()).toEqual({ a: 'v2 off' });
});

test("it waits while another outbox's relay reports events from before --taken-at", async () => {
  await stack.deliver(snapshot('account', 'a'));
  const earlier = await now();
  await stack.database.query(`
    INSERT INTO tb_outbox_relay SELECT (jsonb_populate_record(relay, jsonb_build_object(
      'outbox_id', 'other', 'backlog', 1, 'oldest_at', now() - interval '1 minute', 'heartbeat_at', now() + interval '1 hour'
    ))).* FROM tb_outbox_relay AS relay`);
  // The file agrees with the directory until that event has been applied.
  const running = report(stack, ...applying({ accounts: 'account_id,enabled\na,t' }, await now()));
  // Each reading of the status ends with this table. A second one shows that the first made the command wait.
  for (let reading = 0; reading < 2; reading++) {
    const unlock = await stack.database.hold('LOCK tb_janitor_run');
    await vi.waitUntil(() => count(stack, `${locksOn('tb_janitor_run')} AND NOT granted`), 10_000).finally(unlock);
  }
  await stack.deliver(snapshot('account', 'a', { version: 2, enabled: false, taken_at: earlier }));
  await stack.database.query("DELETE FROM tb_outbox_relay WHERE outbox_id = 'other'");
  expect(await running).toMatchObject({ published: 1 });
  expect(await people()).toEqual({ a: 'v2 on' });
});

test('with no relay it says so; a later change that still waits wins, and an earlier one stops the sync', async () => {
  await stack.deliver(snapshot('account', 'same'), snapshot('account', 'higher'), snapshot('account', 'drifted'));
  const takenAt = await now();
  const files = { accounts: 'account_id,enabled,roles\nsame,t,file\nhigher,t,file\nnew,t,file\ndrifted,t,file' };
  await withoutRelay(async () => {
    await stack.database.query("UPDATE tb_outbox_relay SET heartbeat_at = now() - interval '1 minute'");
    await stack.publish(
      snapshot('account', 'same', { roles: ['live'] }),
      snapshot('account', 'higher', { version: 2, roles: ['live'] }),
      snapshot('account', 'new', { version: 0, roles: ['live'] }),
    );
    const [before, after] = await Promise.all(
      [takenAt, await now()].map((time) => stack.refusal(...applying(files, time))),
    );
    expect(before).toMatch(/does not agree yet\. No relay serves the outbox .* keeps 4 changes/);
    expect(after).toMatch(/Events from before --taken-at still wait\. No relay .* Nothing was published\./);
  });
  await stack.drained();
  expect(await people()).toEqual({
    same: 'v1 on live',
    higher: 'v2 on live',
    new: 'v0 on live',
    drifted: 'v1 on file',
  });
});

test('it undoes no erasure, and counts what it left', async () => {
  await stack.deliver(snapshot('account', 'x'), snapshot('shop', 'old', { primary_account_id: 'x' }));
  await stack.text('erase', '--account', 'x', '--yes');
  const before = await people();
  const result = await apply({
    accounts: 'account_id,enabled,deleted\nx,t,f',
    shops: 'shop_id,primary_account_id,salesperson_id\nold,x,\nnew,x,y',
    members: 'group,account_id,customer_id\np:1,x,\np:2,,x',
  });
  expect(result).toMatchObject({ accounts: { erased: 1 }, shops: { erased: 1 }, members: { erased: 1 }, published: 2 });
  expect(await people()).toEqual(before);
  expect(await members()).toEqual(['p:2 x']);
  expect(await count(stack, "tb_directory_shop WHERE primary_account_id = 'x'")).toBe(0);
});

test('members are pruned in the named groups, or under a prefix, and only of the kinds that the file has', async () => {
  await stack.deliver(
    snapshot('account', 'b', { roles: ['ops'] }),
    ...['p_1', 'p_2', 'px3'].flatMap((group) => ['a', 'b'].map((account_id) => membership(group, { account_id }))),
    membership('p_1', { customer_id: 'c' }),
  );
  const files = { members: 'group,account_id\np_1,a\n' };
  await apply(files, '--prune');
  expect(await members()).toEqual(['p_1 a', 'p_1 c', 'p_2 a', 'p_2 b', 'px3 a', 'px3 b']);
  await apply(files, '--prune', '--groups', 'p_');
  expect(await members()).toEqual(['p_1 a', 'p_1 c', 'px3 a', 'px3 b']);
  expect(await count(stack, "tb_directory_member WHERE group_key = 'role:ops'")).toBe(1);
});

test('an unusable time zone is reported, and shown as that of an event is', async () => {
  const files = { accounts: 'account_id,enabled,time_zone\n1,t,Mars/Olympus' };
  expect(await stack.text(...applying(files, await now()))).toContain(
    '1 unusable value taken as absent, first at line 2',
  );
  expect(await stack.text('directory', 'show', '--account', '1')).toContain('data.time_zone');
  expect(await apply(files)).toMatchObject({ published: 0 });
});

test('the trace of a sync names what is unusable in any of its records', async () => {
  await apply({ accounts: 'account_id,enabled,locale,time_zone\n1,t,en,UTC\n2,t,English,UTC\n3,t,English,CST' });
  const [{ event_id }] = await stack.database.query(
    "SELECT event_id FROM tb_event_outcome WHERE event_id LIKE 'sync-%' ORDER BY recorded_at DESC",
  );
  expect((await stack.text('trace', event_id)).match(/data\.\w+/g)).toEqual(['data.locale', 'data.time_zone']);
});

test('what is unusable is recorded when nothing else differs, kept without its column, and gone once mended', async () => {
  const shown = () => stack.text('directory', 'show', '--account', '1');
  await apply({ accounts: 'account_id,enabled\n1,t' });
  await apply({ accounts: 'account_id,time_zone,locale\n1,CST,English' });
  expect(await shown()).toMatch(/data\.locale.*data\.time_zone/s);
  await apply({ accounts: 'account_id,roles,locale\n1,ops,' });
  expect(await shown()).toContain('data.time_zone');
  expect(await shown()).not.toContain('data.locale');
  await apply({ accounts: 'account_id,time_zone\n1,' });
  expect(await shown()).not.toContain('unusable');
});

test('a pruned shop comes back only by the column deleted', async () => {
  await apply({ shops: 'shop_id,primary_account_id\n1,a\n2,b' });
  await apply({ shops: 'shop_id\n1\n' }, '--prune');
  expect(await apply({ shops: 'shop_id,primary_account_id\n2,b' })).toMatchObject({ shops: { still_deleted: 1 } });
  await apply({ shops: 'shop_id,primary_account_id,deleted\n2,b,f' });
  expect(await count(stack, "tb_directory_shop WHERE primary_account_id = 'b' AND NOT deleted")).toBe(1);
});

test('a deleted person whose other values change is reported as left deleted', async () => {
  await stack.deliver(snapshot('account', 'back', { deleted: true }));
  const text = await stack.text(...applying({ accounts: 'account_id,enabled,roles\nback,t,ops' }, await now()));
  expect(text).toMatch(/1 changed.*1 left deleted.*account back.*except for the 1 record left/s);
  expect(await people()).toEqual({ back: 'v1 deleted ops' });
});

test('an empty or cut-off file prunes nothing unasked, here through a transaction pooler', async () => {
  const upTo = (last: number) => ({
    customers: `customer_id,enabled\n${Array.from({ length: last }, (_, n) => `${n + 1},t\n`).join('')}`,
  });
  const pooler = await startPgBouncer(stack.database.url);
  const run = async (files, ...args: string[]) =>
    runCli(applying(files, await now(), '--prune', ...args), { env: { ...stack.env, DATABASE_URL: pooler.url } });
  const deleted = () => count(stack, 'tb_directory_recipient WHERE deleted');
  try {
    expect((await run(upTo(2500))).stdout).toContain('2500 added');
    expect((await run({ customers: '' })).stderr).toContain('2500 of 2500 customers, and the file is empty');
    expect((await run(upTo(2249))).stderr).toContain('add --max-prune 251. Nothing was published.');
    expect((await run(upTo(2490), '--max-prune', '9')).stderr).toContain('--max-prune is 9');
    expect(await deleted()).toBe(0);
    await run(upTo(2250));
    expect(await deleted()).toBe(250);
    await run(upTo(0), '--max-prune', '2250');
    expect(await deleted()).toBe(2500);
  } finally {
    await pooler.stop();
  }
});

test('a file without its last line end prunes no more than five unasked, although a tenth is more', async () => {
  const upTo = (last: number, end = '') => ({
    members: `group,account_id${Array.from({ length: last }, (_, n) => `\np,${n + 1}`).join('')}${end}`,
  });
  await apply(upTo(100), '--prune');
  const objection = /remove 6 of 100 members, and the file.s last line has no line end.*add --max-prune 6\./;
  expect(await stack.text(...command(upTo(94), '--prune'))).toMatch(objection);
  expect(await stack.refusal(...applying(upTo(94), await now(), '--prune'))).toMatch(objection);
  expect(await members()).toHaveLength(100);
  await apply(upTo(95), '--prune');
  await apply(upTo(89, '\n'), '--prune');
  expect(await members()).toHaveLength(89);
});

test('a file that is cut off in its first record does not empty a small directory', async () => {
  await apply({ members: 'group,account_id\np,201\np,202\np,203\np,204\n' });
  const cutOff = applying({ members: 'group,account_id\np,20' }, await now(), '--prune');
  expect(await stack.refusal(...cutOff)).toMatch(/remove 4 of 4 members, and the file.s last line has no line end/);
  expect(await members()).toEqual(['p 201', 'p 202', 'p 203', 'p 204']);
});

test('the report points out an empty file, and a change that comes from a last line without its end', async () => {
  await apply({ members: 'group,account_id\np,58\np,28\n' });
  const reportOf = (members: string) => stack.text(...command({ members }));
  expect(await reportOf('group,account_id\np,58\np,2')).toContain('the last line makes a change and has no line end');
  expect(await reportOf('group,account_id\np,2\np,28')).not.toContain('the last line');
  expect(await reportOf('')).toContain('the file is empty: check that its export succeeded');
});

test('nothing is published if any file or option is faulty', async () => {
  const accounts = 'account_id,enabled\n1,t';
  const takenAt = await now();
  const refusals: [string[], string][] = [
    [applying({ accounts, members: 'group,account_id\np,1\np,1.2E+17' }, takenAt), 'members, line 3: account_id'],
    [applying({ accounts, customers: 'customer_id,locale\n1,de' }, takenAt), 'line 2: The directory lacks customer 1'],
    [applying({ accounts }, takenAt, '--shops', 'absent.csv'), 'absent.csv cannot be read'],
    [applying({ accounts }, '2999-01-01T00:00:00Z'), '--taken-at is in the future'],
    [applying({ accounts }, '2020-01-01 10:00:00'), '--taken-at has no zone'],
    [command({ accounts }, '--yes'), '--yes needs --taken-at'],
    [applying({ accounts, members: '' }, takenAt, '--prune', '--groups', ''), '--groups needs a prefix'],
    [applying({}, takenAt), 'Give a file'],
  ];
  for (const [args, message] of refusals) expect(await stack.refusal(...args)).toContain(message);
  await stack.drained();
  expect(await people()).toEqual({});
});
