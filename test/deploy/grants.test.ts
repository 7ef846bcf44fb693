import { realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { findPostgres } from '../../shared/local-servers/programs.js';
import { FIND_HEADS } from '../../shared/status/waiting.js';
import { psql } from '../e2e/schema.js';
import { createDatabase } from '../support/database.js';
import { alert, count, lowBalance, membership, note, recipientsOf, refund, snapshot } from '../support/events.js';
import { runCli, spawnService } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';
import { type LocalServer, startPostgres } from '../support/servers.js';
import { type Stack, startStack } from '../support/stack.js';
import { newSecrets, read } from './workloads.js';

const LOGINS = {
  'outbox-relay': 'RELAY',
  'notification-writer': 'WRITER',
  'query-api': 'QUERY_API',
  janitor: 'JANITOR',
};
let postgres: LocalServer;
let stack: Stack;
let secrets: Record<string, string>;

const settingsOf = (login: string) => ({ ...stack.env, DATABASE_URL: secrets[`${login}_DATABASE_URL`] });
const grant = (env: object) => new Child(process.execPath, [join(ROOT, 'deploy/postgres/grant.js')], { env });

async function startServices(): Promise<void> {
  for (const [name, login] of Object.entries(LOGINS)) stack.services[name] = spawnService(name, settingsOf(login));
  await Promise.all(Object.keys(LOGINS).map((name) => stack.services[name].ready()));
}

// Logins belong to a whole server, so this file has its own.
beforeAll(async () => {
  postgres = await startPostgres();
  const env = { CATALOG: join(ROOT, 'test/support/notes-catalog.mjs'), AUDIT_RETENTION_DAYS: '30' };
  stack = await startStack({ postgres, services: [], env });
  await stack.database.query('REVOKE ALL ON SCHEMA public FROM PUBLIC');
  secrets = { ...newSecrets(stack.database.url.split('@')[1]), DATABASE_URL: stack.database.url, ...env };
  await grant(secrets).succeeded();
  await startServices();
});
afterAll(() => stack.stop().finally(() => postgres.kill()));

async function belfry(login: string, args: string, input?: string): Promise<string> {
  const { code, stdout, stderr } = await runCli(args.split(' '), { env: settingsOf(login), input });
  expect({ args, code, stderr }).toMatchObject({ args, code: 0, stderr: expect.not.stringMatching(/denied/) });
  return stdout;
}
const operate = (args: string, input?: string) => belfry('OPERATOR', args, input);

async function emptyDatabase() {
  const database = await createDatabase({ server: postgres, migrated: false });
  onTestFinished(() => database.drop());
  return database;
}

async function run(login: string, statement: string) {
  const client = new pg.Client(settingsOf(login).DATABASE_URL);
  await client.connect();
  return client.query(statement).finally(() => client.end());
}

async function call(account: string, path: string, method = 'GET', body?: object) {
  const headers = { authorization: `Bearer ${await stack.token('account', account)}` };
  const url = `${stack.apiUrl}/api/admin/notifications${path}`;
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  expect(response.status, `${method} ${path}`).toBe(200);
  return (await response.json()).data;
}

test('events reach roles, shops, groups and everyone, and skip a disabled account', async () => {
  await stack.deliver(
    snapshot('account', 'a', { roles: ['old'] }),
    snapshot('account', 'b', { locale: 'de' }),
    snapshot('account', 'off', { enabled: false }),
    snapshot('shop', 's', { primary_account_id: 'b' }),
    membership('team', { account_id: 'b' }),
  );
  await stack.deliver(snapshot('account', 'a', { version: 2, roles: ['ops'] }));
  await stack.deliver(
    alert('role', { roles: ['ops'] }),
    lowBalance('shop', 's'),
    note('group', { groups: ['team'], accounts: ['off'] }),
    note('all', { everyone: 'accounts' }),
  );
  const reached = await Promise.all(['role', 'shop', 'group', 'all'].map((id) => recipientsOf(stack, id)));
  expect(reached).toEqual([['a'], ['b'], ['b'], ['a', 'b']]);
  expect(await count(stack, 'tb_skipped_recipient')).toBe(1);
});

test('a user lists, marks, undoes and mutes', async () => {
  await stack.deliver(note('one', { accounts: ['u'] }, { task: 't' }), note('two', { accounts: ['u'] }, { task: 't' }));
  const { items, as_of } = await call('u', '');
  await call('u', `/${items[0].id}/read`, 'PUT');
  await call('u', `/${items[0].id}/unread`, 'PUT');
  const { updated_count, undo } = await call('u', '/read-all', 'PUT', { as_of });
  expect(updated_count).toBe(2);
  expect(await call('u', '/undo-read-all', 'PUT', { undo })).toEqual({ updated_count: 2 });
  const archived = await call('u', '/archive-all', 'PUT', {});
  expect(await call('u', '/undo-archive-all', 'PUT', { undo: archived.undo })).toEqual({ updated_count: 2 });

  await call('u', '/preferences', 'PUT', { muted_types: ['note.open'] });
  await stack.deliver(note('muted', { accounts: ['u'] }));
  expect(await count(stack, 'tb_notification WHERE muted')).toBe(1);
  await call('u', '/preferences', 'PUT', { muted_types: [] });
  expect(await call('u', '/unread-summary')).toMatchObject({ total: 2 });
});

test('the operator publishes, traces, withdraws, replays, discards, forgets and erases', async () => {
  await operate('publish -', JSON.stringify(refund('mistake', 'w')));
  await stack.deliver(alert('nobody', { roles: ['late'] }));
  expect(await operate('trace --account w --target refund_detail:R1')).toContain('mistake');
  await operate('withdraw mistake');
  await expect.poll(() => call('w', '/unread-count')).toMatchObject({ count: 0 });
  expect(await operate('trace mistake')).toContain('withdrawn');

  await stack.deliver(
    snapshot('account', 'w', { roles: ['late'] }),
    snapshot('shop', 'z', { primary_account_id: 'w' }),
  );
  expect(await operate('no-recipient list')).toContain('nobody');
  await operate('replay nobody');
  await expect.poll(() => recipientsOf(stack, 'nobody')).toEqual(['w']);

  // The relay records the first, which is too large for NATS, and the writer the second.
  await stack.deliver(refund('huge', '7', { padding: 'x'.repeat(2 ** 21) }), { ...refund('broken'), data: '{' });
  await expect.poll(() => operate('dead-letters list')).toMatch(/huge.*broken|broken.*huge/s);
  await operate('dead-letters discard broken');

  await operate('erase --account w --yes');
  expect(await count(stack, `tb_notification WHERE recipient_id = 'w'`)).toBe(0);
  await operate('directory forget --account w --yes');
  await operate('erase --tenant t --yes');
  expect(await operate('directory forget --tenant t')).toContain('Forgot');
  await operate('directory forget --shop z --yes');
  expect(await operate('directory show --role ops --json')).toContain('"a"');
  expect(JSON.parse(await operate('status --json'))).toMatchObject({ dead_letters: 1 });
  await operate('janitor --dry-run');
});

test('the operator holds, releases, withdraws a type, counts, and discards what reached nobody', async () => {
  await operate('hold --type note.internal');
  await stack.deliver(note('unwanted', { accounts: ['f'] }, {}, 'note.internal'));
  expect(await operate('trace --account f')).toMatch(/unwanted.*held/);
  expect(await operate('release --type note.internal --discard')).toContain('Discarded 1 event');
  await operate('hold --type note.internal');
  await stack.deliver(note('flood', { accounts: ['f'] }, {}, 'note.internal'), note('for-nobody', {}));
  expect(await operate('withdraw --type note.internal --since 1h --yes')).toContain('Withdrew 1 event');
  await operate('release --type note.internal');
  await operate('status --wait');
  expect(await operate('stats')).toMatch(/2 +1 +0 +0 +1 +note.internal/);
  await operate('no-recipient discard for-nobody');
});

test('the operator repairs the directory', async () => {
  const sync = `directory sync --members - --prune --yes --taken-at ${new Date().toISOString()}`;
  expect(await operate(sync, 'group,account_id\nteam,a\n')).toMatch(/1 added.*1 removed.*The directory agrees/s);
});

test('the relay, the writer and query-api each report the status', async () => {
  const connection = await connect({ servers: stack.nats.url });
  // Enough requests for each service of the queue group to answer some.
  for (let i = 0; i < 30; i++) {
    const status = await connection.request('belfry.ops.status', '', { timeout: 30_000 });
    expect(status.json()).toMatchObject({ dead_letters: 1 });
  }
  await connection.close();
  // The queue is looked at only while events are in it.
  for (const login of ['RELAY', 'WRITER', 'QUERY_API']) await run(login, FIND_HEADS);
});

test('the writer notices that the database went back in time, and leaves out an undone event', async () => {
  await stack.deliver(refund('undone', 'r'));
  await stack.services['notification-writer'].stop();
  await stack.database.query(`
    DELETE FROM tb_notification WHERE event_id = 'undone';
    DELETE FROM tb_event_outcome WHERE event_id = 'undone';
    UPDATE tb_stream_checkpoint SET stream_seq = 0, storage = 'old', timeline = 'old', incarnation = 'old'`);
  stack.services.recovering = spawnService('notification-writer', settingsOf('WRITER'));
  await expect.poll(() => count(stack, 'tb_database_rewind WHERE undone_events = 1')).toBe(1);
  await stack.deliver(refund('later', 'r'));
  expect([await recipientsOf(stack, 'undone'), await recipientsOf(stack, 'later')]).toEqual([[], ['r']]);
});

test('the janitor deletes old notifications, skipped recipients, audit events and payloads', async () => {
  await stack.deliver(alert('unheard', { roles: ['empty'] }));
  await stack.database.query(`UPDATE tb_event_outcome SET recorded_at = now() - interval '40 days'`);
  const kept = () => stack.database.query('SELECT outcome FROM tb_event_outcome WHERE payload IS NOT NULL ORDER BY 1');
  expect(await kept()).toEqual([{ outcome: 'dead_letter' }, { outcome: 'no_recipient' }]);
  const tables = ['tb_notification', 'tb_skipped_recipient', 'tb_audit_event'];
  for (const table of tables) await stack.database.query(`UPDATE ${table} SET created_at = '2001-01-01'`);
  await belfry('JANITOR', 'janitor --once');
  expect(await Promise.all(tables.map((table) => count(stack, table)))).toEqual([0, 0, 0]);
  expect(await kept()).toEqual([{ outcome: 'dead_letter' }]);

  await run('JANITOR', 'SELECT belfry_drop_payloads(ARRAY(SELECT ctid FROM tb_event_outcome))');
  expect(await kept()).toEqual([{ outcome: 'dead_letter' }]);
});

test('no service was refused a statement', () => {
  for (const [name, service] of Object.entries(stack.services)) {
    expect(service.output(), name).not.toMatch(/MissingGrantError|permission denied/);
  }
});

const ALLOWED_BY_0_2_0 = [
  ['QUERY_API', 'SELECT payload FROM tb_event_outcome'],
  ['JANITOR', `UPDATE tb_event_outcome SET payload = '{}'`],
  ['JANITOR', `UPDATE tb_event_outcome SET subject = 'belfry.events.system.alert'`],
  ['JANITOR', `UPDATE tb_withdrawal SET subject = 'event other'`],
];

test.each([
  ...ALLOWED_BY_0_2_0,
  ['QUERY_API', `SELECT belfry_drop_payloads('{}')`],
  ['QUERY_API', `UPDATE tb_notification SET title = 'x'`],
  ['QUERY_API', 'DELETE FROM tb_notification'],
  ['QUERY_API', 'INSERT INTO tb_notification DEFAULT VALUES'],
  ['QUERY_API', `SELECT belfry_publish('e', 'system.alert', '{}'::text)`],
  ['QUERY_API', 'SELECT FROM tb_directory_recipient'],
  ['QUERY_API', 'SELECT FROM tb_audit_event'],
  ['QUERY_API', 'CREATE TABLE mine ()'],
  ['RELAY', 'SELECT FROM tb_notification'],
  ['WRITER', 'DELETE FROM tb_audit_event'],
  ['JANITOR', `UPDATE tb_audit_event SET actor = 'x'`],
  ['OPERATOR', 'DELETE FROM tb_audit_event'],
])('%s is refused: %s', async (login, statement) => {
  await expect(run(login, statement)).rejects.toThrow(/permission denied/);
});

test('granting takes away what 0.2.0 gave too freely, and the audit from a janitor that has no retention', async () => {
  await stack.database.query(`
    GRANT SELECT (outcome, payload, empty_roles, recorded_at) ON tb_event_outcome TO belfry_query_api;
    GRANT UPDATE (payload, subject) ON tb_event_outcome TO belfry_janitor;
    GRANT UPDATE (subject) ON tb_withdrawal TO belfry_janitor;
    GRANT SELECT, DELETE, UPDATE (id) ON tb_audit_event TO belfry_janitor`);
  await grant({ ...secrets, AUDIT_RETENTION_DAYS: '' }).succeeded();
  const onTheAudit = [
    'SELECT FROM tb_audit_event',
    'DELETE FROM tb_audit_event',
    'UPDATE tb_audit_event SET id = DEFAULT',
  ];
  for (const [login, statement] of [...ALLOWED_BY_0_2_0, ...onTheAudit.map((each) => ['JANITOR', each])]) {
    await expect(run(login, statement), statement).rejects.toThrow(/permission denied/);
  }
  const env = { ...settingsOf('JANITOR'), AUDIT_RETENTION_DAYS: undefined };
  expect(await runCli(['janitor', '--once'], { env })).toMatchObject({ code: 0 });
});

test("granting closes the owner's functions, which a restore with --no-privileges has opened", async () => {
  await stack.database.query('GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO PUBLIC');
  await grant(secrets).succeeded();
  const open = "SELECT proname FROM pg_proc WHERE prosecdef AND has_function_privilege('public', oid, 'EXECUTE')";
  expect(await stack.database.query(open)).toEqual([]);
});

test.each([
  ['belfry_writer:ne/w@HOST', 'is not a valid URL'],
  ['belfry_writer:12/w@HOST', 'is not a valid URL'],
  ['belfry_writer:ne%w@HOST', "is not the login's"],
  ['belfry_writer@HOST?password=new', "is not the login's"],
])('a new password in postgres://%s is not ignored', async (url, cause) => {
  const WRITER_DATABASE_URL = `postgres://${url.replace('HOST', stack.database.url.split('@')[1])}`;
  await expect(grant({ ...secrets, WRITER_DATABASE_URL }).succeeded()).rejects.toThrow(`WRITER_DATABASE_URL ${cause}`);
});

test('granting again needs no password, and a missing URL is named', async () => {
  await grant({ DATABASE_URL: stack.database.url }).succeeded();
  await expect(grant({}).succeeded()).rejects.toThrow(/DATABASE_URL is not set/);
});

test('a password that its login does not have is named, until the login has it', async () => {
  const WRITER_DATABASE_URL = Object.assign(new URL(secrets.WRITER_DATABASE_URL), { password: 'changed' }).href;
  const refused = grant({ ...secrets, WRITER_DATABASE_URL });
  expect((await refused.exited).code).toBe(1);
  expect(refused.output()).toMatch(/^belfry-grant: .*WRITER_DATABASE_URL.*\\password belfry_writer.*\n$/);
  await run('WRITER', `ALTER ROLE belfry_writer PASSWORD 'changed'`);
  secrets.WRITER_DATABASE_URL = WRITER_DATABASE_URL;
  await grant(secrets).succeeded();
});

test("the runbook's commands restore a dump of 0.1.0, on which all four services start with their own logins", async () => {
  await Promise.all(Object.values(stack.services).map((service) => service.stop()));
  const [old, restored] = [await emptyDatabase(), await emptyDatabase()];
  await psql(old.url, read('test/e2e/fixtures/belfry-0.1.0.sql'));
  for (const [name, url] of Object.entries(secrets).filter(([name]) => name.endsWith('DATABASE_URL'))) {
    secrets[name] = Object.assign(new URL(url), { pathname: new URL(restored.url).pathname }).href;
  }

  const [, section] = read('docs/runbook.md').match(/### Backup and restore\n(.*?)\n### /s);
  const [dump, ...restore] = section.match(/(?<=^ *)(pg_dump|pg_restore|npx belfry|node deploy).*$/gm);
  const { path, env } = await findPostgres();
  const PATH = [dirname(realpathSync(path)), process.env.PATH].join(delimiter);
  const folder = tempFolder('backup');
  const inFolder = (command: string) => command.replace('belfry.dump', join(folder, 'belfry.dump'));
  const shell = (command: string, settings: object) =>
    new Child('sh', ['-c', inFolder(command)], {
      cwd: ROOT,
      env: { ...process.env, ...env, PATH, ...settings },
    }).succeeded();
  await shell(dump, { DATABASE_URL: old.url });
  for (const command of restore) await shell(command, secrets);

  await startServices();
  await expect.poll(() => recipientsOf({ database: restored }, 'backlog-role')).toEqual(['1', '2']);
  await Promise.all(Object.values(stack.services).map((service) => service.stop()));
});
