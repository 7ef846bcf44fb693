import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { isAlive, listProcesses, signalProcess } from '../../shared/local-servers/process-table.js';
import { blocks } from '../docs/manual.js';
import { initialisedDataFolder, paste, startDev, whenReady } from '../support/dev.js';
import { runCli, spawnCli } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';

/** A user in an empty folder, who sees no other test's `belfry dev`. */
const newUser = () => ({ cwd: tempFolder("user's folder"), env: { XDG_STATE_HOME: tempFolder('state') } });
/** One whose data folder has a cluster already. */
async function returningUser() {
  const user = newUser();
  await initialisedDataFolder(join(user.cwd, '.belfry'));
  return user;
}
const inbox = async (dev, suffix = '') => JSON.parse(await paste(dev.command('curl') + suffix)).data;
const servers = (dev) => [dev.printed('PostgreSQL'), dev.printed('NATS')];
const mentioning = (text) => listProcesses().filter(({ command }) => command.includes(text));

test('a committed event is listed, marked read and resolved; all of it survives a restart', async () => {
  const user = newUser();
  const dev = await startDev([], user);
  const { total } = await inbox(dev);
  expect(total).toBeGreaterThan(1);
  expect((await fetch(dev.printed('Demo'))).status).toBe(200);
  expect((await fetch(dev.printed('Reference'))).status).toBe(200);

  const inTransaction = (end) =>
    `${dev.command('psql').replace(' -c ', ' -c "BEGIN; CREATE TABLE refund AS SELECT 1 AS id" -c ')} -c ${end}`;
  await paste(inTransaction('ROLLBACK'));
  await paste(inTransaction('COMMIT'));
  await expect.poll(async () => (await inbox(dev)).total).toBe(total + 1);
  const [item] = (await inbox(dev)).items;
  expect(item).toMatchObject({ type: 'refund.approved', is_read: false });
  await inbox(dev, `/${item.id}/read -X PUT`);
  expect(await inbox(dev, `/${item.id}/target`)).toMatchObject({ target_type: 'refund_detail', available: true });
  // On a busy machine a first try may time out, which is logged.
  expect(dev.child.output().replace(/.*(trying again|waiting for).*/g, '')).not.toContain('"level"');

  const processes = dev.processes();
  expect(await dev.child.end('SIGINT')).toEqual({ code: 0, signal: null });
  await expect.poll(() => processes.filter(isAlive)).toEqual([]);

  const again = await startDev([], user);
  expect([...servers(again), again.printed('API')]).toEqual([...servers(dev), dev.printed('API')]);
  const page = await inbox(again);
  expect([page.total, page.items[0]]).toMatchObject([total + 1, { id: item.id, is_read: true }]);
});

test('operator commands reach it from any folder, and nothing else does without a secret', async () => {
  const user = newUser();
  const dataDir = join(tempFolder(), 'long '.repeat(30), 'data');
  const env = { ...user.env, DATABASE_URL: 'postgres://127.0.0.1/elsewhere', LOCALE: 'en' };
  const dev = await startDev(['--data-dir', dataDir, '--no-demo'], { ...user, env });
  expect(dev.printed('Not used')).toContain('DATABASE_URL');
  expect(dev.child.output()).not.toContain('Demo');

  const elsewhere = { env: user.env };
  const event = { event_id: 'e1', type: 'system.alert', data: { title: 'Hello', message: 'Hi', account_ids: ['77'] } };
  expect((await runCli(['publish', '-'], { ...elsewhere, input: JSON.stringify(event) })).code).toBe(0);
  await expect.poll(async () => (await runCli(['trace', 'e1'], elsewhere)).stdout).toContain('delivered');
  const token = (await runCli(['token', '--account', '77'], elsewhere)).stdout.trim();
  const count = `${dev.printed('API')}/api/admin/notifications/unread-count`;
  const answer = await fetch(count, { headers: { authorization: `Bearer ${token}` } });
  expect((await answer.json()).data.count).toBe(1);

  const [postgres, nats] = servers(dev).map((url) => new URL(url));
  expect([postgres.hostname, nats.hostname]).toEqual(['127.0.0.1', '127.0.0.1']);
  expect((await fetch(count)).status).toBe(401);
  await expect(new pg.Client(postgres.href.replace('@', 'x@')).connect()).rejects.toThrow('password');
  await expect(connect({ servers: nats.host })).rejects.toThrow(/authorization/i);
  expect([postgres.password, nats.password].flatMap(mentioning)).toEqual([]);
  const withSecrets = [dataDir, join(dataDir, 'nats'), join(user.env.XDG_STATE_HOME, 'belfry')]
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((path) => statSync(path).isFile() && readFileSync(path, 'utf8').includes(nats.password));
  expect(withSecrets.map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);

  await dev.child.end('SIGTERM');
  expect((await runCli(['status'], elsewhere)).stderr).toMatch(/is not set\. No "belfry dev" is running/);
});

test('with --json, standard output has one line with the addresses, and status --wait serves a CI', async () => {
  const user = await returningUser();
  const child = spawnCli(['dev', '--port', '0', '--no-demo', '--json'], {
    ...user,
    env: { ...user.env, LOG_LEVEL: 'info' },
  });
  onTestFinished(() => child.end('SIGTERM'));
  let stdout = '';
  child.process.stdout.on('data', (text) => (stdout += text));
  await child.waitFor(/"api_url".*\n/);
  const { api_url, database_url, nats_url, ...rest } = JSON.parse(stdout);
  expect(rest).toEqual({ demo_url: null, data_dir: expect.stringMatching(/\.belfry$/), pid: child.pid });
  await expect.poll(() => child.output()).toContain('this writer is at work');

  const env = { DATABASE_URL: database_url, NATS_URL: nats_url };
  const event = { event_id: 'ci', type: 'system.alert', data: { title: 'CI', message: 'Hi', account_ids: ['77'] } };
  await runCli(['publish', '-'], { env, input: JSON.stringify(event) });
  expect(await runCli(['status', '--wait', '--check'], { env })).toMatchObject({ code: 0 });
  const headers = { authorization: `Bearer ${(await runCli(['token', '--account', '77'], user)).stdout.trim()}` };
  const answer = await fetch(`${api_url}/api/admin/notifications/unread-count`, { headers });
  expect((await answer.json()).data.count).toBe(1);
  expect(stdout.trim().split('\n')).toHaveLength(1);
});

test("the manual's lines for a CI, with a stand-in for npx, leave nothing running and use no other dev", async () => {
  const user = await returningUser();
  const event = { event_id: 'ci', type: 'system.alert', data: { title: 'CI', message: 'Hi', account_ids: ['77'] } };
  const [cwd, temporary] = [tempFolder(), tempFolder()];
  writeFileSync(join(cwd, 'events.jsonl'), JSON.stringify(event));
  const npx = `npx() { shift; node "${ROOT}/dist/services/cli/main.js" "$@"; }`;
  const runJob = (settings) => {
    const env = { ...process.env, ...user.env, TMPDIR: temporary, ...settings };
    const script = `cd '${cwd}'; ${npx}\n${blocks('development.md', 'In your CI', 'sh')[0]}`;
    return new Child('bash', ['-c', script], { env }).succeeded();
  };
  await startDev(['--no-demo'], user);

  await expect(runJob({ RETRY_DELAYS: 'abc' })).rejects.toThrow('RETRY_DELAYS');
  await runJob({});
  await expect.poll(() => mentioning(temporary)).toEqual([]);
  expect((await runCli(['trace', 'ci'], user)).stdout).not.toContain('delivered');
});

test('a second one needs its own data folder, and then commands do not guess between the two', async () => {
  const user = await returningUser();
  const first = await startDev(['--no-demo'], user);
  const refused = await runCli(['dev', '--port', '0'], user);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`(process ${first.child.pid})`) });
  expect((await inbox(first)).total).toBeGreaterThan(1);

  const other = { ...user, cwd: tempFolder() };
  await initialisedDataFolder(join(other.cwd, '.belfry'));
  const CATALOG = join(ROOT, 'test/support/tickets-catalog.mjs');
  const second = await startDev(['--no-demo'], { ...other, env: { ...other.env, CATALOG } });
  const { stdout, stderr } = await runCli(['token', '--account', '1'], other);
  expect(stderr).toContain(`uses the "belfry dev" on ${second.printed('Data')} (process ${second.child.pid})`);
  const token = stdout.trim();
  const statusAt = async (dev) =>
    (await fetch(`${dev.printed('API')}/api/admin/notifications`, { headers: { authorization: `Bearer ${token}` } }))
      .status;
  expect([await statusAt(first), await statusAt(second)]).toEqual([401, 200]);
  for (const command of [['migrate'], ['catalog', 'list']]) {
    expect((await runCli(command, { ...user, cwd: tempFolder() })).stderr).toContain('Several "belfry dev"');
  }

  // Another outbox never belongs with a trial's database.
  const env = { ...other.env, OUTBOX_DATABASE_URL: 'postgres://127.0.0.1:1/business' };
  const mixed = await runCli(['token', '--account', '1'], { ...other, env });
  expect(mixed).toMatchObject({ code: 1, stderr: expect.stringContaining('OUTBOX_DATABASE_URL is set') });
});

test('it recovers from kill -9: of a server, of itself, and of itself with the servers left running', async () => {
  const user = await returningUser();
  const first = await startDev(['--no-demo'], user);
  const { total } = await inbox(first);
  for (const { pid } of mentioning(user.cwd)) signalProcess(pid, 'SIGKILL');
  await expect.poll(() => paste(first.command('psql'))).toContain('belfry_publish');
  await expect.poll(async () => (await inbox(first))?.total).toBe(total + 1);

  const processes = first.processes();
  await first.child.end('SIGKILL');
  await expect.poll(() => processes.filter(isAlive)).toEqual([]);

  const second = await startDev(['--no-demo'], user);
  const guards = second.processes().filter(({ command }) => command.startsWith('/bin/sh'));
  for (const { pid } of guards) signalProcess(pid, 'SIGKILL');
  await second.child.end('SIGKILL');
  const orphans = mentioning(user.cwd);
  expect(orphans).toHaveLength(2);

  // The ids in stale files belong to another process by now.
  const bystander = new Child('sleep', ['600']);
  onTestFinished(async () => void (await bystander.end('SIGKILL')));
  const dataDir = second.printed('Data');
  const pidFile = join(dataDir, 'postgres/postmaster.pid');
  writeFileSync(pidFile, readFileSync(pidFile, 'utf8').replace(/^\d+/, `${bystander.pid}`));
  writeFileSync(join(dataDir, 'belfry-run-1.json'), JSON.stringify({ pid: bystander.pid, started: '0', dataDir }));

  const third = await startDev(['--no-demo'], user);
  expect([orphans.filter(isAlive), bystander.running]).toEqual([[], true]);
  expect(servers(third)).toEqual(servers(first));
  await paste(third.command('psql'));
  await expect.poll(async () => (await inbox(third)).total).toBe(total + 2);
});

test.each(['SIGTERM', 'SIGKILL'] as const)('%s to "npm start" leaves no process', async (signal) => {
  const { env } = newUser();
  const args = ['start', '--', '--port', '0', '--no-demo', '--data-dir', await initialisedDataFolder()];
  const dev = await whenReady(new Child('npm', args, { cwd: ROOT, env: { ...process.env, ...env } }));
  const processes = dev.processes();
  await dev.child.end(signal);
  await expect.poll(() => processes.filter(isAlive)).toEqual([]);
});

test('Ctrl-C during the first start leaves no process, and the next start works', async () => {
  const user = newUser();
  const child = spawnCli(['dev', '--port', '0'], user);
  await expect.poll(() => existsSync(join(user.cwd, '.belfry/postgres')), { interval: 5 }).toBe(true);
  expect((await child.end('SIGINT')).code, child.output()).toBe(0);
  await expect.poll(() => mentioning(user.cwd)).toEqual([]);
  expect((await inbox(await startDev(['--no-demo'], user))).total).toBeGreaterThan(1);
});

test('what it cannot work with gets one line that names the cause', async () => {
  const { cwd, env } = await returningUser();
  const busy = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void busy.close());
  await once(busy, 'listening');
  mkdirSync(join(cwd, 'theirs/postgres'), { recursive: true });
  writeFileSync(join(cwd, 'file'), '');
  for (const [args, more, cause] of [
    [['--port', `${busy.address().port}`], {}, /is in use.*--port/],
    [['--port', 'http'], {}, /--port must be/],
    [['--data-dir', 'file'], {}, /data folder cannot be used/],
    [['--data-dir', 'theirs'], {}, /theirs\/postgres exists/],
    [[], { LOCALE: 'not a tag' }, /LOCALE must be/],
    [[], { PG_BIN_DIR: cwd }, /PG_BIN_DIR/],
    [[], { NATS_SERVER_BIN: join(cwd, 'file') }, /NATS_SERVER_BIN/],
    [[], { CATALOG: 'missing.js' }, /CATALOG/],
  ]) {
    const { code, stderr } = await runCli(['dev', ...args], { cwd, env: { ...env, PORT: '0', ...more } });
    expect([code, stderr.trim().split('\n')]).toEqual([1, [expect.stringMatching(cause)]]);
  }
  expect(mentioning(cwd)).toEqual([]);
});
