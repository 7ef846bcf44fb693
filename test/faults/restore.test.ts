import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pause } from '../../shared/runtime/time.js';
import { createDatabase } from '../support/database.js';
import { count, publishMany, recipientsOf, refund, report, snapshot } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { tempFolder } from '../support/run.js';
import { startPostgres } from '../support/servers.js';
import { consumerInfo, LOSSES, publishRaw } from './broker.js';
import { metric, readiness } from './fleet.js';
import { addOutbox, checkpointed, settled, start, startOn, written } from './outboxes.js';
import { runPostgresTool, takeSnapshot } from './replica.js';

async function startOnOwnServer() {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.kill());
  return { postgres, stack: await startOn(postgres) };
}

const stopAll = (stack) => Promise.all(Object.values(stack.services).map((service) => service.stop()));

/** A new database with what the stack's has now. */
async function copyOf(stack) {
  const dump = join(tempFolder(), 'belfry.dump');
  await runPostgresTool('pg_dump', '--format=custom', `--file=${dump}`, stack.database.url);
  const database = await createDatabase({ migrated: false });
  onTestFinished(() => database.drop());
  await runPostgresTool('pg_restore', '--no-owner', '--exit-on-error', `--dbname=${database.url}`, dump);
  return database;
}

test('after a volume snapshot is put back, undone events stay out and what the stream lost is reported', async () => {
  const { postgres, stack } = await startOnOwnServer();
  const [remote, neighbour] = await Promise.all([
    addOutbox(stack, 'remote-relay'),
    addOutbox(stack, 'neighbour-relay', postgres),
  ]);
  await neighbour.publish(refund('before'));
  await settled(stack, neighbour);
  await checkpointed(stack);
  const putBack = await takeSnapshot(postgres);

  await publishMany(remote, 'purged-', 40);
  await settled(stack, remote);
  await LOSSES['the stream is purged'](stack.nats);
  await publishMany(remote, 'lost-', 10);
  await publishMany(neighbour, 'undone-', 30);
  await settled(stack, remote, neighbour);

  await putBack();
  await neighbour.publish(refund('after'));
  await settled(stack, neighbour);
  expect([await written(stack, 'lost-'), await written(stack, 'undone-')]).toEqual([10, 0]);
  const status = await report(stack, 'status');
  expect(status.rewind).toMatchObject({ lost_events: 10, undone_events: 30, missing_messages: 40 });
  expect(status.problems).toContainEqual(expect.stringContaining('further than the stream reaches'));
});

test("a restart keeps the order of another database's backlog, also if its relay is late", async () => {
  const { postgres, stack } = await startOnOwnServer();
  const neighbour = await addOutbox(stack, 'neighbour-relay', postgres);
  await stack.services['notification-writer'].stop();
  await neighbour.publish(refund('waiting', 'leaver'));
  await neighbour.publish(snapshot('account', 'leaver', { enabled: false }));
  await expect.poll(() => count(neighbour, 'tb_outbox_event WHERE stream_seq IS NOT NULL')).toBe(2);
  await stack.services['neighbour-relay'].stop();
  await postgres.stop();
  await postgres.start();
  await stack.publish(refund('later', 'leaver'));
  await start(stack, 'notification-writer');
  // The writer has the lease, and is given time to go wrong.
  await expect.poll(() => metric(stack.services['notification-writer'], 'belfry_writer_working')).toBe(1);
  await pause(2000);
  expect(await count(stack, 'tb_notification')).toBe(0);
  // Taken while the backlog is in doubt. The rows leave their outbox afterwards, and that does not make them undone.
  const dump = await copyOf(stack);
  await start(stack, 'neighbour-relay', 'outbox-relay', { OUTBOX_DATABASE_URL: neighbour.database.url });
  await settled(stack, stack, neighbour);
  expect([await recipientsOf(stack, 'waiting'), await recipientsOf(stack, 'later')]).toEqual([['leaver'], []]);
  expect(await metric(stack.services['neighbour-relay'], 'belfry_relay_republished_total')).toBe(0);
  expect((await report(stack, 'status')).rewind).toBeNull();

  await stopAll(stack);
  stack.env.DATABASE_URL = dump.url;
  await start(stack, 'notification-writer');
  await expect.poll(() => count({ database: dump }, "tb_notification WHERE event_id = 'waiting'")).toBe(1);
});

test('a purge of unwritten messages, and then a restart, is not taken for a database that went back', async () => {
  const { postgres, stack } = await startOnOwnServer();
  await stack.publish(refund('before'));
  await settled(stack, stack);
  await stack.services['notification-writer'].stop();
  await publishMany(stack, 'waiting-', 10);
  await expect.poll(() => count(stack, 'tb_outbox_event WHERE stream_seq IS NOT NULL')).toBe(10);
  await LOSSES['the stream is purged'](stack.nats);
  await postgres.stop();
  await postgres.start();
  await start(stack, 'notification-writer');
  await expect.poll(() => written(stack, 'waiting-')).toBe(10);
  expect((await report(stack, 'status')).rewind).toBeNull();
});

test("an erasure, an operator's withdrawal and a relay's dead letters hold through a restore", async () => {
  const stack = await startOn();
  const remote = await addOutbox(stack, 'remote-relay');
  await stack.publish(refund('private', 'leaver'), refund('wrong'), refund('right'));
  await settled(stack, stack);
  const database = await copyOf(stack);

  await report(stack, 'withdraw', 'wrong');
  await report(stack, 'erase', '--account', 'leaver', '--yes');
  await remote.publish({ ...refund('bad-type'), type: 'two words' });
  await remote.publish(refund('huge', '7', { reason: 'x'.repeat(300_000) }));
  await settled(stack, stack, remote);
  const deadLetters = async () =>
    (await report(stack, 'dead-letters', 'list')).map(({ event_id, reason }) => `${event_id} ${reason}`).sort();
  const before = await deadLetters();
  expect(before).toEqual([expect.stringMatching(/^bad-type type must/), expect.stringMatching(/^huge .*256 KiB/)]);
  await stopAll(stack);

  stack.env.DATABASE_URL = database.url;
  await start(stack, 'notification-writer');
  await expect.poll(deadLetters).toEqual(before);
  expect(await database.query('SELECT event_id FROM tb_notification WHERE withdrawn_at IS NULL')).toEqual([
    { event_id: 'right' },
  ]);
});

test('a dump that is older than the stream is reported, since an erasure may have been undone', async () => {
  const stack = await startOn();
  await stack.publish(refund('private', 'leaver'));
  await settled(stack, stack);
  await stack.services['notification-writer'].stop();
  const database = await copyOf(stack);
  await start(stack, 'notification-writer');
  await report(stack, 'erase', '--account', 'leaver', '--yes');
  await stopAll(stack);
  await LOSSES['the stream is deleted'](stack.nats);

  stack.env.DATABASE_URL = database.url;
  await start(stack, 'notification-writer');
  await expect
    .poll(async () => (await report(stack, 'status')).problems, { timeout: 15_000 })
    .toContainEqual(expect.stringContaining('further than the stream reaches'));
});

test('a forged notice of a dead letter cannot leave a directory event to be replayed', async () => {
  const stack = await startOn();
  const inner = snapshot('account', 'mallory', { roles: ['super_admin'] });
  const payload = Buffer.from(JSON.stringify(inner)).toString('base64');
  const data = { event_id: inner.event_id, type: null, subject: `belfry.events.${inner.type}`, payload, reason: 'x' };
  const notice = { event_id: 'forged', type: 'belfry.dead_letter', data };
  await publishRaw(stack.nats, notice.type, JSON.stringify(notice));
  await expect
    .poll(() => stack.database.query('SELECT event_id, type FROM tb_event_outcome'))
    .toEqual([{ event_id: 'forged', type: notice.type }]);
});

test("a copy's writer and relay refuse to work while the original's are alive, and work once those are gone", async () => {
  const stack = await startOn();
  await stack.publish(refund('real'));
  await settled(stack, stack);
  const copy = { database: await copyOf(stack) };
  await copy.database.query(`SELECT belfry_publish('test', 'notification.withdrawn', '{"event_id": "real"}')`);
  const env = { ...stack.env, DATABASE_URL: copy.database.url, LEASE_SECONDS: '1' };
  const staging = ['outbox-relay', 'notification-writer'].map((name) => spawnService(name, env));
  onTestFinished(async () => void (await Promise.all(staging.map((service) => service.stop()))));
  for (const service of staging) {
    await expect.poll(() => readiness(service)).toMatch(/^503 .*different database.*copy/);
    expect(service.output()).toContain('a NATS of its own');
  }

  for (let n = 0; n < 120; n++) await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund(`direct-${n}`)));
  await expect.poll(() => count(stack, 'tb_notification WHERE withdrawn_at IS NULL')).toBe(121);
  expect([await count(copy, 'tb_notification'), await count(copy, 'tb_outbox_event')]).toEqual([1, 1]);
  expect((await consumerInfo(stack.nats)).delivered.stream_seq).toBe(121);

  // An outage of NATS is no silence of the original's, even if the copy is back first.
  await stack.nats.stop();
  await pause(3000);
  for (const service of Object.values(stack.services)) service.signal('SIGSTOP');
  await stack.nats.start();
  for (const service of staging) await expect.poll(() => service.output()).toContain('NATS is available again');
  // Long enough for them to ask once more.
  await pause(600);
  for (const service of Object.values(stack.services)) service.signal('SIGCONT');
  await stack.publish(refund('after-outage'));
  await expect.poll(() => written(stack, 'after-outage')).toBe(1);
  expect(await count(copy, 'tb_notification')).toBe(1);

  await stopAll(stack);
  await expect.poll(() => written(copy, 'direct-')).toBe(120);
  await expect.poll(() => count(copy, 'tb_notification WHERE withdrawn_at IS NOT NULL')).toBe(1);
});

test("a copy that starts during a short outage of the original's database stays out", async () => {
  const { postgres, stack } = await startOnOwnServer();
  const copy = { database: await copyOf(stack) };
  await publishMany(copy, 'test-', 1);
  await postgres.stop();
  const staging = spawnService('outbox-relay', { ...stack.env, DATABASE_URL: copy.database.url, LEASE_SECONDS: '60' });
  onTestFinished(async () => void (await staging.stop()));
  await expect.poll(() => readiness(staging), { timeout: 15_000 }).toMatch(/^503 .*cannot write to its database/);
  await postgres.start();
  await stack.publish(refund('real'));
  await settled(stack, stack);
  expect([await written(stack, 'real'), await written(stack, 'test-')]).toEqual([1, 0]);
});

test('services with a new DATABASE_URL work without a command, while those that lost their database still run', async () => {
  const { postgres, stack } = await startOnOwnServer();
  const replacement = { database: await copyOf(stack) };
  await postgres.kill();
  const env = { DATABASE_URL: replacement.database.url, LEASE_SECONDS: '1' };
  await Promise.all(['outbox-relay', 'notification-writer'].map((name) => start(stack, `new-${name}`, name, env)));
  await publishMany(replacement, 'after-', 5);
  await expect.poll(() => count(replacement, 'tb_notification')).toBe(5);
});

test("a copy that got in during a long outage of the original's database stops when that is back", async () => {
  const { postgres, stack } = await startOnOwnServer();
  const copy = { database: await copyOf(stack) };
  await postgres.stop();
  const env = { ...stack.env, DATABASE_URL: copy.database.url, LEASE_SECONDS: '2' };
  const staging = [spawnService('outbox-relay', env)];
  onTestFinished(async () => void (await Promise.all(staging.map((service) => service.stop()))));
  await staging[0].ready();
  // The copy's writer hears only the copy's relay at first.
  for (const service of Object.values(stack.services)) service.signal('SIGSTOP');
  staging.push(spawnService('notification-writer', env));
  await staging[1].ready();
  await pause(1500);
  for (const service of Object.values(stack.services)) service.signal('SIGCONT');

  await postgres.start();
  for (const service of staging) {
    await expect.poll(() => readiness(service), { timeout: 15_000 }).toMatch(/^503 .*different database.*copy/);
  }
  await expect.poll(() => metric(staging[1], 'belfry_writer_working')).toBe(0);
  await publishMany(copy, 'test-', 1);
  await publishMany(stack, 'real-', 20);
  await settled(stack, stack);
  expect([await written(stack, 'real-'), await written(stack, 'test-'), await written(copy, 'real-')]).toEqual([
    20, 0, 0,
  ]);
});
