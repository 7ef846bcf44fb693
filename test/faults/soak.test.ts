import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { pause } from '../../shared/runtime/time.js';
import { count, recipientsOf, refund, report, snapshot } from '../support/events.js';
import { ROOT } from '../support/run.js';
import { startPostgres } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { consumerInfo, LOSSES, streamInfo } from './broker.js';
import { Replicas } from './fleet.js';
import { startLink } from './link.js';
import { reconcile } from './model.js';
import { takeSnapshot } from './replica.js';
import { DIRECTORY, lateShop, MUTING, type Planned, seeded, Traffic, tenantOf } from './traffic.js';

// `npm run soak` sets these. Each round has every fault once, in an order that the seed decides.
const EVENTS = Number(process.env.SOAK_EVENTS ?? 5000);
const ROUNDS = Number(process.env.SOAK_ROUNDS ?? 1);
const SEED = Number(process.env.SOAK_SEED ?? 1);
const LEASE_SECONDS = process.env.SOAK_LEASE_SECONDS ?? '2';
const CONNECTIONS = 4;
const EVENTS_PER_SECOND = Number(process.env.SOAK_RATE ?? 200);

const REWIND = 'PostgreSQL goes back to a snapshot from before an erasure';

const WRITTEN_WHILE_HELD = 'tb_event_outcome JOIN tb_hold USING (type) WHERE published_at > held_at AND recipients > 0';

type Fault = () => Promise<unknown>;

async function startWorld() {
  const postgres = await startPostgres();
  const stack = await startStack({ postgres, services: [] });
  const links = { PostgreSQL: await startLink(stack.database.url), NATS: await startLink(stack.nats.url) };
  const env = {
    DATABASE_URL: links.PostgreSQL.url,
    NATS_URL: links.NATS.url,
    CATALOG: join(ROOT, 'test/support/waiting-catalog.mjs'),
    JANITOR_SCHEDULE: '* * * * * *',
    RETRY_DELAYS: '0.5',
    LEASE_SECONDS,
  };
  const fleet = Object.fromEntries(
    ['outbox-relay', 'notification-writer', 'janitor'].map((name) => [name, new Replicas(name, env, 2)]),
  );
  onTestFinished(async () => {
    await Promise.all(Object.values(fleet).map((replicas) => replicas.stop()));
    for (const link of Object.values(links)) link.close();
    await stack.stop();
    await postgres.kill();
  });
  await Promise.all(Object.values(fleet).map((replicas) => replicas.ready()));
  await stack.database.query('CREATE TABLE business (id int PRIMARY KEY)');
  await stack.database.query("INSERT INTO tb_preference VALUES ($1, 'account', '{wallet.low_balance}')", [MUTING]);
  await stack.publish(...DIRECTORY);
  await stack.drained();
  return { postgres, stack, links, fleet };
}

/** What the outbox, the broker and the services have to say, for a failure that may not come again. */
async function evidence({ stack, fleet }: Awaited<ReturnType<typeof startWorld>>): Promise<string> {
  const state = await Promise.allSettled([
    stack.database.query(`
      SELECT stream_created, republished, passed, count(*), min(stream_seq), max(stream_seq)
      FROM tb_outbox_event GROUP BY 1, 2, 3`),
    streamInfo(stack.nats).then(({ created, state }) => ({ created, ...state })),
    consumerInfo(stack.nats),
  ]);
  const logs = [stack.nats, ...Object.values(fleet).flatMap((replicas) => replicas.processes)].map((process) =>
    process
      .output()
      .split('\n')
      .filter((line) => !/published again|janitor/.test(line))
      .slice(-6)
      .map((line) => line.slice(0, 300)),
  );
  return [new Date().toISOString(), ...state.map((it) => JSON.stringify(it)), ...logs.flat()].join('\n');
}

test('under every fault, the rows are exactly those of the committed events', {
  timeout: ROUNDS * 900_000,
}, async () => {
  const world = await startWorld();
  const { postgres, stack, links, fleet } = world;
  const random = seeded(SEED);
  const traffic = new Traffic(stack.database, seeded(SEED + 1));
  const recoveries: Record<string, number[]> = {};
  const probes: Planned[] = [];
  const erased: string[] = [];

  /** Waits until a new event arrives and the janitor deletes an old row. It gives the seconds that the event took. */
  async function recovered(): Promise<number> {
    const id = `probe-${probes.length}`;
    const start = performance.now();
    await expect.poll(() => stack.publish(refund(id))).toBeUndefined();
    probes.push({ event: refund(id), recipients: ['7'] });
    await stack.database.query(`
      INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, created_at)
      SELECT 'old-${id}', 'account', n, 'sync', 'old', 'info', '', '', '2000-01-01' FROM generate_series(1, 2000) AS n`);
    await expect.poll(() => recipientsOf(stack, id)).toEqual(['7']);
    const seconds = (performance.now() - start) / 1000;
    await expect.poll(() => count(stack, `tb_notification WHERE event_id = 'old-${id}'`)).toBe(0);
    return seconds;
  }

  const faults: Record<string, Fault> = {};
  for (const [name, replicas] of Object.entries(fleet)) {
    // Both replicas in turn, so that the one at work is among them. Each stays away until the other has taken over.
    const eachInTurn = (away: (index: number) => Promise<unknown>, back: (index: number) => unknown) => async () => {
      let slowest = 0;
      for (const index of [0, 1]) {
        await away(index);
        slowest = Math.max(slowest, await recovered());
        back(index);
        await replicas.ready();
      }
      return slowest;
    };
    const restart = (index: number) => replicas.start(index);
    const signal = (word: NodeJS.Signals) => async (index: number) => replicas.processes[index]?.signal(word);
    faults[`kill -9 of ${name}`] = eachInTurn((index) => replicas.end(index, 'SIGKILL'), restart);
    faults[`SIGSTOP of ${name}`] = eachInTurn(signal('SIGSTOP'), signal('SIGCONT'));
    faults[`SIGTERM of ${name}`] = eachInTurn(
      async (index) => expect((await replicas.end(index, 'SIGTERM')).code).toBe(0),
      restart,
    );
  }
  const crash = (server: typeof postgres) => async () => {
    await server.kill();
    await pause(random(2000));
    await server.start();
  };
  faults['PostgreSQL crashes'] = crash(postgres);
  async function erase(): Promise<void> {
    const [id, tenant] = [`a${random(500)}`, tenantOf(random(CONNECTIONS), random)];
    await Promise.all([
      report(stack, 'erase', '--account', id, '--yes'),
      report(stack, 'erase', '--tenant', tenant, '--yes'),
    ]);
    erased.push(id, tenant);
    expect(await count(stack, `tb_notification WHERE recipient_id = '${id}' OR tenant = '${tenant}'`)).toBe(0);
  }
  faults['a person and a tenant are erased'] = erase;
  faults[REWIND] = async () => {
    const putBack = await takeSnapshot(postgres);
    await erase();
    await pause(500 + random(1000));
    await putBack();
  };
  for (const [name, link] of Object.entries(links))
    faults[`connections to ${name} go silent`] = async () => link.silence();
  const losses: Record<string, Fault> = { 'NATS is killed': crash(stack.nats) };
  for (const [name, lose] of Object.entries(LOSSES)) losses[name] = async () => void (await lose(stack.nats));

  async function inflict(kinds: Record<string, Fault>): Promise<void> {
    const left = Object.entries(kinds);
    while (left.length > 0) {
      const [[name, fault]] = left.splice(random(left.length), 1) as [[string, Fault]];
      await pause(random(500));
      if (random(2)) await stack.database.query("INSERT INTO tb_hold (type, actor) VALUES ('ticket.due', 'soak')");
      try {
        const seconds = (await fault()) ?? (await recovered());
        recoveries[name] = [...(recoveries[name] ?? []), Number(seconds)];
      } catch (cause) {
        throw new Error(`No recovery after "${name}":\n${await evidence(world)}`, { cause });
      }
      expect(await count(stack, WRITTEN_WHILE_HELD)).toBe(0);
      await stack.database.query('DELETE FROM tb_hold');
    }
  }

  let phase = 'direct too';
  onTestFinished(() => {
    phase = 'over';
  });
  const connection = await connect({ servers: stack.nats.url });
  const direct = traffic.runDirect(connection, EVENTS_PER_SECOND / 3, () => phase === 'direct too');
  const going = () => phase !== 'over' && (phase !== 'ending' || traffic.counts.sent < EVENTS);
  const publishers = Array.from({ length: CONNECTIONS }, (_, publisher) =>
    traffic.runOutbox(publisher, EVENTS_PER_SECOND / CONNECTIONS, going),
  );

  // Direct events must survive everything but the broker's own losses, so they all have to be in before the first one.
  for (let round = 0; round < Math.ceil(ROUNDS / 2); round++) await inflict(faults);
  phase = 'outbox only';
  traffic.changesRoles = false;
  await direct;
  await connection.close();
  await expect.poll(() => count(stack, "tb_notification WHERE recipient_id = 'direct'")).toBe(traffic.counts.direct);
  // The last changes of roles are in, however late they commit.
  await pause(500);
  await recovered();
  for (let round = 0; round < ROUNDS; round++)
    await inflict(round < Math.floor(ROUNDS / 2) ? { ...faults, ...losses } : losses);
  phase = 'ending';
  await Promise.all(publishers);
  const committed = [...(await traffic.committed()), ...probes];

  await stack.publish(...publishers.map((_, n) => snapshot('shop', lateShop(n), { primary_account_id: MUTING })));
  await stack.drained();
  await expect.poll(() => count(stack, "tb_event_outcome WHERE outcome IN ('retrying', 'waiting')")).toBe(0);
  const { replayed } = await report(stack, 'replay', '--type', 'wallet.low_balance');

  await expect
    .poll(() => reconcile(stack.database, committed, erased), { interval: 2000, timeout: 60_000 })
    .toEqual({ lost: 0, duplicated: 0, extra: 0, early: 0, notCancelled: 0, outbox: 0 });
  expect(Object.values(fleet).flatMap((replicas) => replicas.deaths)).toEqual([]);
  expect(await count(stack, 'tb_database_rewind')).toBe(recoveries[REWIND]?.length);
  console.log({
    seed: SEED,
    events: committed.length,
    erased: erased.length,
    rows: await count(stack, 'tb_notification'),
    withdrawnRows: await count(stack, 'tb_notification WHERE withdrawn_at IS NOT NULL'),
    resolvedRows: await count(stack, 'tb_notification WHERE resolved_at IS NOT NULL'),
    mutedRows: await count(stack, 'tb_notification WHERE muted'),
    cancelledReminders: await count(stack, "tb_event_outcome WHERE outcome = 'cancelled'"),
    replayed,
    ...traffic.counts,
  });
  console.table(
    Object.entries(recoveries).map(([fault, seconds]) => ({
      fault,
      times: seconds.length,
      'slowest recovery, s': Number(Math.max(...seconds).toFixed(1)),
    })),
  );
});
