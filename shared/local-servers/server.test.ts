import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../test/support/database.js';
import { ROOT, tempFolder } from '../../test/support/run.js';
import { startNats, startPostgres } from '../../test/support/servers.js';
import { Child } from './child.js';
import { listProcesses } from './process-table.js';

const alive = (pids) => listProcesses().filter(({ pid }) => pids.includes(pid));
const family = (pid) => [pid, ...listProcesses().flatMap((entry) => (entry.parent === pid ? [entry.pid] : []))];

test('PostgreSQL in a closed folder with spaces is durable, asks for its password and survives a crash', async () => {
  const closed = tempFolder('with space');
  chmodSync(closed, 0o700);
  const server = await startPostgres({ dataDir: join(closed, 'long'.repeat(40)), settings: { work_mem: '5MB' } });
  onTestFinished(() => server.stop());
  const database = await createDatabase({ server, migrated: false });
  const shown = await database.query('SELECT current_setting(name) AS value FROM unnest($1::text[]) name', [
    ['fsync', 'synchronous_commit', 'server_encoding', 'listen_addresses', 'work_mem'],
  ]);
  expect(shown.map((row) => row.value)).toEqual(['on', 'on', 'UTF8', '127.0.0.1', '5MB']);
  await expect(new pg.Client(server.url.replace('@', 'x@')).connect()).rejects.toThrow('password');

  await database.query('CREATE TABLE kept AS SELECT 1 AS n');
  const pids = family(server.pid);
  expect(pids.length).toBeGreaterThan(3);
  await server.kill();
  await expect.poll(() => alive(pids)).toEqual([]);
  await server.start();
  expect(server.output()).toContain('not properly shut down');
  expect(await database.query('SELECT n FROM kept')).toEqual([{ n: 1 }]);
  await database.drop();
});

test('NATS takes a password and more configuration, and restarts on its port', async () => {
  const server = await startNats({ password: 'secret', config: 'max_payload: 4096', args: ['--name', 'one'] });
  onTestFinished(() => server.stop());
  await server.kill();
  await server.start();
  const servers = `127.0.0.1:${server.port}`;
  await expect(connect({ servers })).rejects.toThrow(/authorization/i);
  const connection = await connect({ servers, user: 'belfry', pass: 'secret' });
  expect(connection.info).toMatchObject({ max_payload: 4096, server_name: 'one', jetstream: true });
  await connection.close();
});

test('a server that cannot start gives its reason', async () => {
  await expect(startNats({ config: 'no_such_option: 1' })).rejects.toThrow('no_such_option');
});

test('servers end when the process that started them is killed', async () => {
  const script = `
    const { startNats } = await import('./dist/shared/local-servers/nats.js');
    const { startPostgres } = await import('./dist/shared/local-servers/postgres.js');
    const nats = await startNats({ dataDir: process.argv[1] + '/nats' });
    const postgres = await startPostgres({ dataDir: process.argv[1] + '/postgres', password: 'secret' });
    console.log(JSON.stringify([nats.pid, postgres.pid]));`;
  const owner = new Child(process.execPath, ['--input-type=module', '-e', script, tempFolder()], { cwd: ROOT });
  await owner.waitFor(/]\n/);
  const pids = JSON.parse(owner.output()).flatMap(family);
  expect(alive(pids).length).toBeGreaterThan(3);
  await owner.end('SIGKILL');
  await expect.poll(() => alive(pids)).toEqual([]);
});
