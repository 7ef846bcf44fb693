import { nanos } from '@nats-io/transport-node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pause } from '../../shared/runtime/time.js';
import { alert, count, publishMany, recipientsOf, refund, report } from '../support/events.js';
import { type ServiceProcess, spawnService } from '../support/processes.js';
import { freePort, startNats, startPostgres } from '../support/servers.js';
import { type Stack, type StackOptions, startStack } from '../support/stack.js';
import { consumerInfo, editConsumer, publishRaw, streamInfo } from './broker.js';
import { startLink } from './link.js';

const SERVICES = ['outbox-relay', 'notification-writer', 'query-api', 'janitor'];

async function start(options: StackOptions) {
  const stack = await startStack(options);
  onTestFinished(() => stack.stop());
  return stack;
}

async function startPrivatePostgres() {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.kill());
  return postgres;
}

const probe = (service: ServiceProcess, path: string) =>
  fetch(service.opsUrl + path).then(
    (response) => response.status,
    () => 0,
  );

async function unreadCount(stack: Stack) {
  const headers = { authorization: `Bearer ${await stack.token('account', '7')}` };
  const response = await fetch(`${stack.apiUrl}/api/admin/notifications/unread-count`, {
    headers,
    signal: AbortSignal.timeout(10_000),
  });
  return response.ok ? (await response.json()).data.count : response.status;
}

test('PostgreSQL is down for longer than all deliveries would last: none is used up', async () => {
  const postgres = await startPrivatePostgres();
  const stack = await start({ postgres, services: SERVICES });
  await editConsumer(stack.nats, { ack_wait: nanos(2000), max_deliver: 2 });
  await stack.services['notification-writer']?.stop();
  const writers = [0, 1].map(() => spawnService('notification-writer', stack.env));
  Object.assign(stack.services, { 'notification-writer': writers[0], second: writers[1] });
  await Promise.all(writers.map((writer) => writer.ready()));

  await postgres.kill();
  for (let n = 0; n < 20; n++) await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund(`direct-${n}`)));
  expect(await unreadCount(stack)).toBe(503);
  await pause(8000);
  expect((await consumerInfo(stack.nats)).num_redelivered).toBe(0);
  await postgres.start();

  await expect.poll(() => unreadCount(stack)).toBe(20);
  expect(await report(stack, 'status')).toMatchObject({ dead_letters: 0, retrying: 0 });
  for (const service of Object.values(stack.services)) await service.ready();
});

test("NATS is down for longer than the client's own reconnecting would last: commits and reads go on", async () => {
  const stack = await start({});
  await stack.publish(refund('before'));
  await stack.drained();
  await stack.nats.kill();
  await stack.publish(refund('during'));
  await pause(Number(process.env.NATS_AWAY_SECONDS ?? 25) * 1000);
  expect(await unreadCount(stack)).toBe(1);
  expect(await report(stack, 'status')).toMatchObject({
    outboxes: [{ backlog: 1, relay: 'alive' }],
    consumer: { error: expect.any(String) },
  });
  await stack.nats.start();
  await expect.poll(() => unreadCount(stack), { timeout: 10_000 }).toBe(2);
}, 600_000);

test('servers that go silent without closing: time-outs end the waits', async () => {
  const stack = await start({ services: [] });
  const links = [await startLink(stack.database.url), await startLink(stack.nats.url)];
  onTestFinished(() => links.forEach((link) => void link.close()));
  const env = { ...stack.env, DATABASE_URL: links[0]?.url, NATS_URL: links[1]?.url };
  for (const name of SERVICES) stack.services[name] = spawnService(name, env);
  for (const service of Object.values(stack.services)) await service.ready();

  for (const link of links) link.cut();
  await stack.publish(refund('during'));
  expect(await unreadCount(stack)).toBe(503);
  for (const link of links) link.restore();
  await expect.poll(() => unreadCount(stack)).toBe(1);
});

const LONG_IDS = Array.from({ length: 400 }, (_, n) => String(n).padStart(120, 'a'));

test('a connection that goes silent in the middle of a statement is given up too', async () => {
  const stack = await start({ services: ['outbox-relay'] });
  const link = await startLink(stack.database.url);
  onTestFinished(() => link.close());
  link.tearNext();
  // Each is large enough to be torn, however the writer batches them.
  await stack.publish(...Array.from({ length: 10 }, (_, n) => alert(`event-${n}`, { account_ids: LONG_IDS })));
  const writer = spawnService('notification-writer', { ...stack.env, DATABASE_URL: link.url });
  stack.services.writer = writer;
  await stack.drained();
  expect(await count(stack, 'tb_notification')).toBe(10 * LONG_IDS.length);
  expect(writer.output()).toMatch(/timeout/);
});

test('services that start before their servers wait, alive and not ready, and then work', async () => {
  const postgres = await startPrivatePostgres();
  const stack = await start({ postgres, services: [] });
  await stack.publish(refund('first'));
  await Promise.all([postgres.stop(), stack.nats.stop()]);
  for (const name of SERVICES) stack.services[name] = spawnService(name, stack.env);
  for (const service of Object.values(stack.services)) {
    await expect.poll(() => probe(service, '/healthz')).toBe(200);
    expect(await probe(service, '/readyz')).toBe(503);
  }
  await postgres.start();
  await stack.services['query-api']?.ready();
  for (const name of SERVICES.slice(0, 2))
    expect(await probe(stack.services[name] as ServiceProcess, '/readyz')).toBe(503);
  await stack.nats.start();
  await expect.poll(() => unreadCount(stack)).toBe(1);
  for (const service of Object.values(stack.services)) await service.ready();
});

test('on SIGTERM the writer settles what it holds, and the relay writes down what it has published', async () => {
  const stack = await start({ services: ['outbox-relay', 'notification-writer'] });
  await publishMany(stack, 'event-', 50_000);
  await expect.poll(() => count(stack, 'tb_notification')).toBeGreaterThan(0);
  expect((await stack.services['notification-writer']?.stop())?.code).toBe(0);
  expect((await stack.services['outbox-relay']?.stop())?.code).toBe(0);
  // The server applies acknowledgements a moment after it has read them.
  await expect.poll(async () => (await consumerInfo(stack.nats)).num_ack_pending).toBe(0);
  const consumer = await consumerInfo(stack.nats);
  expect(await count(stack, 'tb_notification')).toBe(consumer.delivered.stream_seq);
  expect(await count(stack, 'tb_outbox_event WHERE stream_seq IS NOT NULL')).toBe(consumer.num_pending);
});

test('the leader of a three-node cluster is killed: delivery resumes by itself', async () => {
  const ports = [await freePort(), await freePort(), await freePort()];
  const routes = ports.map((port) => `"nats://127.0.0.1:${port}"`);
  const nodes = await Promise.all(
    ports.map((port, n) =>
      startNats({
        config: `server_name: n${n}\ncluster { name: test, listen: "127.0.0.1:${port}", routes: [${routes}] }`,
      }),
    ),
  );
  onTestFinished(async () => void (await Promise.all(nodes.map((node) => node.kill()))));
  const env = { NATS_URL: nodes.map((node) => node.url).join(), STREAM_REPLICAS: '3' };
  const stack = await start({ nats: nodes[0], env, services: ['outbox-relay', 'notification-writer'] });
  const { cluster, config } = await vi.waitFor(() => streamInfo(stack.nats), { timeout: 30_000 });
  expect(config.num_replicas).toBe(3);

  await publishMany(stack, 'event-', 20_000);
  await expect.poll(() => count(stack, 'tb_notification')).toBeGreaterThan(0);
  await nodes[Number(cluster?.leader?.slice(1))]?.kill();
  await stack.publish(refund('after'));
  await stack.drained();
  await expect.poll(() => count(stack, 'tb_notification')).toBe(20_001);
  expect(await recipientsOf(stack, 'after')).toEqual(['7']);
}, 240_000);
