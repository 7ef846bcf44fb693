import { execFile } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findPostgres } from '../../shared/local-servers/programs.js';
import { count, report } from '../support/events.js';
import { ROOT, tempFolder } from '../support/run.js';
import { type Stack, startStack } from '../support/stack.js';
import { blocks } from './manual.js';

const block = (heading: string, language = 'sh') => blocks('directory.md', heading, language)[0];
const example = (name: string) => readFileSync(join(ROOT, 'examples/directory', name), 'utf8');

let stack: Stack;
const show = (...args: string[]) => report(stack, 'directory', 'show', ...args);
const members = async (...args: string[]) => (await show(...args)).members.map(({ id }) => id);

async function change(sql: string): Promise<void> {
  await stack.database.query(sql);
  await stack.drained();
}

async function shell(script: string): Promise<string> {
  const postgres = await findPostgres();
  const belfry = `belfry() { "${process.execPath}" "${ROOT}/dist/services/cli/main.js" "$@"; }`;
  const PATH = `${dirname(realpathSync(postgres.path))}:${process.env.PATH}`;
  const env = { ...postgres.env, ...stack.env, PATH, BUSINESS_DATABASE_URL: stack.database.url };
  const { stdout } = await promisify(execFile)('sh', ['-ec', `${belfry}\n${script}`], { cwd: tempFolder(), env });
  await stack.drained();
  return stdout;
}

beforeAll(async () => {
  stack = await startStack({ services: ['outbox-relay', 'notification-writer'] });
  await change(`${example('tables.sql')}
    INSERT INTO account VALUES (1, true, 'de', 'Europe/Berlin'), (2, true, NULL, NULL), (9007199254740993, false, NULL, NULL);
    INSERT INTO account_role VALUES (1, 'early'), (2, 'early');
    INSERT INTO project_member VALUES (1, 1), (1, 2);
    ${example('triggers.sql')}`);
});
afterAll(() => stack.stop());

test('the first load brings what was there before the triggers, and undoes no live change', async () => {
  await change('UPDATE account SET enabled = false WHERE id = 2');
  await shell(block('Loading and repairing'));
  expect(await show('--account', '1')).toMatchObject({
    roles: ['early'],
    locale: 'de',
    time_zone: 'Europe/Berlin',
    groups: ['project:1'],
  });
  expect(await show('--account', '2')).toMatchObject({ enabled: false, version: 1 });
  expect(await show('--account', '9007199254740993')).toMatchObject({ enabled: false, roles: [] });
});

test('the triggers follow accounts, roles, memberships and deletes', async () => {
  await change(`
    INSERT INTO account VALUES (10, true, 'en', NULL), (11, true, NULL, NULL);
    INSERT INTO account_role VALUES (10, 'audit');
    DELETE FROM account_role WHERE account_id = 10;
    INSERT INTO account_role VALUES (10, 'audit'), (11, 'audit');
    INSERT INTO project_member VALUES (5, 10), (5, 11);
    UPDATE project_member SET project_id = 6 WHERE account_id = 10`);
  expect(await members('--role', 'audit')).toEqual(['10', '11']);
  expect(await show('--account', '10')).toMatchObject({ locale: 'en', groups: ['project:6'] });

  await change('DELETE FROM account WHERE id = 11');
  expect(await show('--account', '11')).toMatchObject({ deleted: true, roles: [], groups: [] });
  expect(await count(stack, "tb_event_outcome WHERE outcome <> 'delivered'")).toBe(0);
});

test('two transactions that each give an account a role leave it with both', async () => {
  await change('INSERT INTO account VALUES (20, true, NULL, NULL)');
  const first = await stack.database.pool.connect();
  await first.query("BEGIN; INSERT INTO account_role VALUES (20, 'a')");
  const second = stack.database.query("INSERT INTO account_role VALUES (20, 'b')");
  const waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'";
  await expect.poll(() => count(stack, waiting)).toBe(1);
  await first.query('COMMIT').finally(() => first.release());
  await second;
  await stack.drained();
  expect((await show('--account', '20')).roles.sort()).toEqual(['a', 'b']);
});

test('the latest export of shops wins, also when it repeats an earlier one', async () => {
  await change('INSERT INTO shop VALUES (7, 1, NULL, false), (8, 1, 2, true)');
  for (const owner of [1, 2, 1]) {
    await change(`UPDATE shop SET owner_id = ${owner} WHERE id = 7`);
    await shell(block('Loading and repairing'));
    expect(await show('--shop', '7')).toMatchObject({ primary_account_id: String(owner), deleted: false });
  }
  expect(await show('--shop', '8')).toMatchObject({ primary_account_id: null, deleted: true });
});

test('the recipe repairs what bypassed the triggers, and they go on applying', async () => {
  await change('INSERT INTO account VALUES (30, true), (31, true); INSERT INTO project_member VALUES (9, 30)');
  await change(`
    SET LOCAL session_replication_role = replica;
    UPDATE account SET enabled = false WHERE id = 30;
    DELETE FROM account WHERE id = 31;
    DELETE FROM project_member WHERE project_id = 9`);
  expect(await show('--account', '30')).toMatchObject({ enabled: true, groups: ['project:9'] });
  expect(await shell(block('Loading and repairing'))).toContain('The directory agrees.');
  expect(await show('--account', '30')).toMatchObject({ enabled: false, groups: [] });
  expect(await show('--account', '31')).toMatchObject({ deleted: true });

  await change('UPDATE account SET enabled = true WHERE id = 30');
  expect(await show('--account', '30')).toMatchObject({ enabled: true });
});

test('the recipe does not undo a transaction that is open during the export', async () => {
  const open = await stack.database.pool.connect();
  await open.query('BEGIN; INSERT INTO account VALUES (41, true)');
  const [exporting, syncing] = block('Loading and repairing').split(/&&\n(?=belfry)/);
  const folder = tempFolder();
  await shell(`cd ${folder}\n${exporting}\necho "$taken_at" > taken_at`).finally(() =>
    open.query('COMMIT').finally(() => open.release()),
  );
  await stack.drained();
  expect(await shell(`cd ${folder}\ntaken_at=$(cat taken_at)\n${syncing}`)).toContain('1 left: changed after');
  expect(await show('--account', '41')).toMatchObject({ deleted: false });
});

test("the page's example event can be looked at and forgotten with its commands", async () => {
  await change(block('Directory events', 'sql'));
  expect(await shell(block('Looking at it'))).toMatch(/time_zone: "Europe\/Berlin".*account 42: enabled/s);
  expect(await shell(block('A version that is too high'))).toContain('Forgot account 42.');
});
