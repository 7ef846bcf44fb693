import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { editConsumer, editStream, LOSSES } from '../faults/broker.js';
import { metric } from '../faults/fleet.js';
import { queryValue, runPostgresTool, startCopy } from '../faults/replica.js';
import { createDatabase } from '../support/database.js';
import { alert, count, publishMany, recipientsOf, refund, report, snapshot } from '../support/events.js';
import { runCli, type ServiceProcess, spawnService } from '../support/processes.js';
import { tempFolder } from '../support/run.js';
import { freePort, initPostgres, QUICK, startPostgres } from '../support/servers.js';
import { type Stack, startStack } from '../support/stack.js';
import { scrape } from './scrape.js';

let stack: Stack;
let writer: ServiceProcess;

beforeAll(async () => {
  stack = await startStack({ services: ['outbox-relay', 'notification-writer'] });
  writer = stack.services['notification-writer'];
});
afterAll(() => stack.stop());

const check = (env = {}) => runCli(['status', '--check'], { env: { ...stack.env, ...env } });
const needsAPerson = (text: string) => ({ code: 1, stdout: expect.stringContaining(text) });
const healthyAgain = () =>
  expect.poll(check).toMatchObject({ code: 0, stdout: expect.not.stringContaining('PROBLEM') });

/** Starts a relay for an outbox elsewhere. When the test ends, that outbox is retired. */
async function relayFor(url: string) {
  const relay = spawnService('outbox-relay', { ...stack.env, OUTBOX_DATABASE_URL: url });
  onTestFinished(async () => {
    await relay.stop();
    await stack.database.query('DELETE FROM tb_outbox_relay WHERE name = $1', [outboxName(url)]);
  });
  await relay.ready();
  return relay;
}
const outboxName = (url: string) => `${new URL(url).pathname.slice(1)}.public`;
const onServer = (url: string, server) => new URL(new URL(url).pathname, server.url).href;
const publishAt = (url: string, id: string) =>
  queryValue(url, `SELECT belfry_publish('${id}', 'refund.rejected', '${JSON.stringify(refund(id).data)}'::text)`);

test('--check fails when NATS or the named outbox cannot be read, and plain status still reports', async () => {
  await healthyAgain();
  const closed = { NATS_URL: `nats://127.0.0.1:${await freePort()}` };
  expect(await check(closed)).toMatchObject(needsAPerson('The consumer cannot be read'));
  expect((await runCli(['status'], { env: { ...stack.env, ...closed } })).code).toBe(0);
  const missing = new URL('/no_such_database', stack.database.url).href;
  expect(await check({ OUTBOX_DATABASE_URL: missing })).toMatchObject(needsAPerson('OUTBOX_DATABASE_URL cannot be'));
});

test("a dead relay's outbox is unknown, not empty, unless it can be counted from here", async () => {
  const database = await createDatabase();
  onTestFinished(() => database.drop());
  await (await relayFor(database.url)).stop();
  await publishMany({ database }, 'waiting-', 500);
  const name = outboxName(database.url);
  await stack.database.query("UPDATE tb_outbox_relay SET heartbeat_at = now() - interval '11 s' WHERE name = $1", [
    name,
  ]);
  expect(await check()).toMatchObject(needsAPerson('backlog UNKNOWN; relay SILENT'));
  expect((await report(stack, 'status')).outboxes).toContainEqual(expect.objectContaining({ name, backlog: null }));
  expect(await scrape(writer)).not.toContainEqual(expect.stringContaining(`belfry_outbox_backlog{outbox="${name}"`));
  expect(await check({ OUTBOX_DATABASE_URL: database.url })).toMatchObject(needsAPerson('500 waiting'));
});

test('an outbox that has rows and never had a relay, and a relay that cannot start, both have a metric', async () => {
  const alone = await startStack({ services: ['notification-writer'] });
  onTestFinished(() => alone.stop());
  await alone.publish(refund('waiting'));
  expect(await scrape(alone.services['notification-writer'])).toContainEqual(
    expect.stringMatching(/^belfry_relay_heartbeat_age_seconds.* \+Inf$/),
  );
  const OUTBOX_DATABASE_URL = `postgres://belfry@127.0.0.1:${await freePort()}/orders`;
  alone.services.relay = spawnService('outbox-relay', { ...alone.env, OUTBOX_DATABASE_URL });
  await expect.poll(() => scrape(alone.services.relay)).toContain('belfry_relay_state{state="disconnected"} 1');
});

test('a filter on the consumer is logged, measured and a problem', async () => {
  await editConsumer(stack.nats, { filter_subject: 'belfry.events.wallet.>' });
  await expect.poll(() => writer.output()).toContain('the consumer has a filter');
  expect(await metric(writer, 'belfry_consumer_filtered')).toBe(1);
  expect(await check()).toMatchObject(needsAPerson('FILTERED to belfry.events.wallet.>'));
  await LOSSES['the consumer is deleted'](stack.nats);
  await healthyAgain();
});

test('a stream that is full before its max_age is a problem', async () => {
  await editStream(stack.nats, { max_msgs: 100 });
  await publishMany(stack, 'filling-', 200);
  await stack.drained();
  expect(await metric(writer, 'belfry_stream_usage_ratio')).toBe(1);
  expect(await check()).toMatchObject(needsAPerson('drops messages before their max_age'));
  await editStream(stack.nats, { max_msgs: -1 });
  await healthyAgain();
});

test('events for an empty role are a problem until they are replayed; one for a disabled account is not', async () => {
  await stack.publish(snapshot('account', 'gone', { enabled: false }), refund('to-gone', 'gone'));
  await stack.publish(alert('to-nobody', { roles: ['on-call'] }));
  await stack.drained();
  expect((await report(stack, 'status')).no_recipient).toEqual({ empty_role: 1, other: 1 });
  expect(await scrape(writer)).toContain('belfry_no_recipient_events{cause="empty_role"} 1');
  expect(await check()).toMatchObject(needsAPerson('a role has no members'));
  await stack.publish(snapshot('account', 'new', { roles: ['on-call'] }));
  await stack.drained();
  await stack.cli(['replay', 'to-nobody']);
  await healthyAgain();
});

test('a physical clone is relayed beside its original, and an outbox that moves leaves no phantom', async () => {
  const [original, next] = await Promise.all([startPostgres(), initPostgres({ settings: QUICK })]);
  onTestFinished(() => Promise.all([original.kill(), next.kill()]));
  const database = await createDatabase({ server: original });
  onTestFinished(() => database.drop());
  const cloneUrl = onServer(database.url, await startCopy(original.url));
  const rows = `tb_outbox_relay WHERE name = '${outboxName(database.url)}'`;
  const relay = await relayFor(database.url);
  const cloneRelay = await relayFor(cloneUrl);
  await publishAt(database.url, 'from-original');
  await publishAt(cloneUrl, 'from-clone');
  for (const id of ['from-original', 'from-clone']) await expect.poll(() => recipientsOf(stack, id)).toEqual(['7']);
  expect(cloneRelay.output()).toContain('physical clone');
  expect(await count(stack, rows)).toBe(2);

  // Like pg_upgrade, this keeps the database's name and contents, on a server with another system identifier.
  await relay.stop();
  const dump = `${tempFolder()}/orders.dump`;
  await runPostgresTool('pg_dump', '--format=custom', `--file=${dump}`, database.url);
  await runPostgresTool('pg_restore', '--create', '--exit-on-error', `--dbname=${next.url}`, dump);
  const moved = await relayFor(onServer(database.url, next));
  await expect.poll(() => moved.output()).toContain('the outbox has a new id');
  expect(await count(stack, rows)).toBe(2);
  await healthyAgain();
}, 240_000);
