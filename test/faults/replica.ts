import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { findPostgres } from '../../shared/local-servers/programs.js';
import { tempFolder } from '../support/run.js';
import { type LocalServer, startPostgres } from '../support/servers.js';
import { startLink } from './link.js';

/** Runs one of PostgreSQL's client programs. */
export async function runPostgresTool(name: string, ...args: string[]) {
  const { path, env } = await findPostgres();
  await promisify(execFile)(join(dirname(realpathSync(path)), name), args, { env });
}

/** Runs one statement on a connection of its own, and returns the first value. */
export async function queryValue(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  const { rows } = await client.query({ text, rowMode: 'array' }).finally(() => client.end());
  return rows[0]?.[0];
}

/** Starts a server on a physical copy of the one at the URL, until the test ends. */
export async function startCopy(url: string, ...options: string[]): Promise<LocalServer> {
  const dataDir = join(tempFolder('postgres'), 'data');
  await runPostgresTool(
    'pg_basebackup',
    `--dbname=${url}`,
    `--pgdata=${dataDir}`,
    '--checkpoint=fast',
    '--no-sync',
    ...options,
  );
  const copy = await startPostgres({ dataDir, password: new URL(url).password });
  onTestFinished(() => copy.kill());
  return copy;
}

/** Crashes the server for a copy of its folder. It returns the function that crashes it again and puts that back. */
export async function takeSnapshot(server: LocalServer) {
  const snapshot = join(tempFolder('snapshot'), 'data');
  await server.kill();
  await promisify(execFile)('cp', ['-Rp', server.dataDir, snapshot]);
  await server.start();
  return async () => {
    await server.kill();
    await rm(server.dataDir, { recursive: true });
    await rename(snapshot, server.dataDir);
    await server.start();
  };
}

/** One address that leads to whichever server is the primary, as a load balancer's does. */
async function startAddress(first: LocalServer) {
  let target = first;
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: target.port, noDelay: true });
    client.pipe(upstream).pipe(client);
    client.on('error', () => undefined).on('close', () => upstream.destroy());
    upstream.on('error', () => undefined).on('close', () => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = new URL(first.url);
  url.port = String(server.address().port);
  return {
    url: url.href,
    leadTo(next: LocalServer) {
      target = next;
    },
  };
}

/** A primary with a streaming replica, behind one address, until the test ends. */
export async function startReplicatedPostgres() {
  const primary = await startPostgres();
  onTestFinished(() => primary.kill());
  const link = await startLink(primary.url);
  onTestFinished(() => link.close());
  const replica = await startCopy(link.url, '--write-recovery-conf');
  const address = await startAddress(primary);
  return {
    url: address.url,
    /** The replica gets everything that has been committed, and nothing after it. */
    async fallBehind() {
      const lsn = await queryValue(primary.url, 'SELECT pg_current_wal_lsn()');
      await expect.poll(() => queryValue(replica.url, `SELECT pg_last_wal_replay_lsn() >= '${lsn}'`)).toBe(true);
      link.cut();
    },
    /** Crashes the primary and promotes the replica. */
    async failOver() {
      await primary.kill();
      await queryValue(replica.url, 'SELECT pg_promote()');
      address.leadTo(replica);
    },
  };
}
