import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { findNats } from '../../shared/local-servers/programs.js';
import { tempFolder } from '../support/run.js';
import { freePort, startPostgres } from '../support/servers.js';
import type { Image } from './image.js';
import type { Workload } from './workloads.js';

/**
 * Runs a deployment's containers as processes, and waits for their probes. Only the addresses change: each host's
 * ports become free ones on loopback, and each path moves under a folder. All of it ends with the test.
 */
export async function rehearse(image: Image, workloads: Workload[], postgresPassword: string, databases = ['belfry']) {
  const postgres = await startPostgres();
  const children = new Map<string, Child>();
  onTestFinished(async () => {
    await Promise.all([...children.values()].map((child) => child.end('SIGKILL')));
    await postgres.kill();
  });
  const serverUrl = new URL(postgres.url);
  async function query(database: string, text: string, values?: unknown[]) {
    const client = new pg.Client(new URL(database, serverUrl).href);
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }
  await query('postgres', `ALTER ROLE belfry PASSWORD ${pg.escapeLiteral(postgresPassword)}`);
  serverUrl.password = postgresPassword;
  for (const name of databases) await query('postgres', `CREATE DATABASE ${name}`);

  const free = await Promise.all(Array.from({ length: 24 }, () => freePort()));
  const ports = { 'postgres:5432': postgres.port };
  const portOf = (host: string, port: number | string): number => (ports[`${host}:${port}`] ??= free.pop());
  const nats = await findNats();

  const natsEnv = { ...nats.env, PATH: dirname(nats.path) + delimiter + process.env.PATH };
  const natsRoots: Record<string, string> = {};
  const natsRootOf = (host: string): string => (natsRoots[host] ??= tempFolder('nats'));

  function start({ host, image: kind, command, args, env, files }: Workload, exec?: string[]): Child {
    const root = kind === 'belfry' ? image.root : natsRootOf(host);
    const move = (text: string): string =>
      text
        .replace(/(?<=\/\/|@)([\w.-]+):(\d+)/g, (_, name, port) => `127.0.0.1:${portOf(name, port)}`)
        .replace(
          /(http_)?port: (\d+)/g,
          (_, http, port) => `${http ? 'http' : 'listen'}: "127.0.0.1:${portOf(host, port)}"`,
        )
        .replace(/(?<=^|["=])\/(app|etc|data)\b/g, `${root}/$1`);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), move(text));
    }
    const moved = Object.entries(env).map(([name, value = '']) => [
      name,
      name.endsWith('PORT') ? String(portOf(host, value)) : move(value),
    ]);
    const entrypoint = command?.map(move) ?? (kind === 'belfry' ? image.entrypoint : []);
    const [program, ...rest] = exec ?? [...entrypoint, ...args.map(move)];
    const base = kind === 'belfry' ? { ...image.env, HOST: '127.0.0.1' } : natsEnv;
    return new Child(program, rest, { cwd: image.workdir, env: { ...base, ...Object.fromEntries(moved) } });
  }

  async function probe(workload: Workload, check: Workload['probes'][number]): Promise<string> {
    const child = children.get(workload.host);
    if (!child.running) return `${workload.host} ended: ${child.output()}`;
    const passed =
      'exec' in check
        ? (await start(workload, check.exec).exited).code === 0
        : await fetch(`http://127.0.0.1:${portOf(workload.host, check.port)}${check.path}`).then(
            (response) => response.ok,
            () => false,
          );
    return passed ? 'passed' : `${workload.host} is not up: ${child.output().slice(-2000)}`;
  }

  /** Starts the long-running containers, NATS first, in place of any that run under the same names. */
  async function replace(containers: Workload[]): Promise<void> {
    for (const kind of ['nats', 'belfry']) {
      const group = containers.filter(({ image, job, host }) => image === kind && !job && host !== 'toolbox');
      await Promise.all(group.map(({ host }) => children.get(host)?.end('SIGTERM')));
      for (const workload of group) children.set(workload.host, start(workload));
      for (const workload of group) {
        expect(workload.probes, workload.host).not.toEqual([]);
        for (const check of workload.probes)
          await expect.poll(() => probe(workload, check), { interval: 250 }).toBe('passed');
      }
    }
  }

  /** Runs `belfry` with one container's settings, and returns what it prints. It throws if the command fails. */
  async function belfry(host: string, ...args: string[]): Promise<string> {
    const container = workloads.find((workload) => workload.host === host);
    const child = start(container, [...image.entrypoint, ...args]);
    await child.succeeded();
    return child.output().trim();
  }

  const api = workloads.find(({ publicPort }) => publicPort);

  /** The titles that an account sees through the public port. */
  async function titles(account: string): Promise<string[]> {
    const headers = { authorization: `Bearer ${await belfry(api.host, 'token', '--account', account)}` };
    const url = `http://127.0.0.1:${portOf(api.host, api.publicPort)}/api/admin/notifications`;
    return (await (await fetch(url, { headers })).json()).data.items.map((item) => item.title);
  }

  for (const job of workloads.filter(({ job }) => job)) await start(job).succeeded();
  await replace(workloads);
  return { children, query, portOf, natsRootOf, replace, belfry, titles };
}
