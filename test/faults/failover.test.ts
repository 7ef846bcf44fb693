import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.js';
import { count, publishMany, recipientsOf, refund, report, snapshot } from '../support/events.js';
import { tempFolder } from '../support/run.js';
import { startPostgres } from '../support/servers.js';
import { consumerInfo, LOSSES, publishRaw, steal, streamInfo } from './broker.js';
import { metric } from './fleet.js';
import { addOutbox, checkpointed, settled, start, startOn, written } from './outboxes.js';
import { runPostgresTool, startCopy, startReplicatedPostgres } from './replica.js';

const WENT_BACK = 'the database went back in time';

const audited = (stack, action: string) => count(stack, `tb_audit_event WHERE action = '${action}'`);

test('after a lagging replica is promoted, lost events come back and undone ones never do', async () => {
  const postgres = await startReplicatedPostgres();
  const stack = await startOn(postgres);
  const [remote, neighbour] = await Promise.all([
    addOutbox(stack, 'remote-relay'),
    addOutbox(stack, 'neighbour-relay', postgres),
    start(stack, 'second-writer', 'notification-writer'),
  ]);
  await remote.publish(snapshot('account', 'leaver'));
  await publishMany(remote, 'before-', 10);
  await settled(stack, remote);

  // These transactions reach the replica, and their delivery does not.
  const localRelays = [stack.services['outbox-relay'], stack.services['neighbour-relay']];
  for (const relay of localRelays) relay.signal('SIGSTOP');
  await publishMany(stack, 'survived-here-', 20);
  await publishMany(neighbour, 'survived-next-door-', 20);
  await postgres.fallBehind();
  for (const relay of localRelays) relay.signal('SIGCONT');

  await publishMany(remote, 'lost-', 700);
  await remote.publish(snapshot('account', 'leaver', { version: 2, enabled: false }));
  await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund('lost-direct')));
  await publishMany(stack, 'undone-here-', 30);
  await publishMany(neighbour, 'undone-next-door-', 30);
  await settled(stack, stack, remote, neighbour);
  expect(await count(stack, 'tb_notification')).toBe(811);

  await postgres.failOver();
  await remote.publish(refund('to-leaver', 'leaver'));
  await stack.publish(refund('after'));
  await expect.poll(() => written(stack, 'lost-')).toBe(701);
  await settled(stack, stack, remote, neighbour);
  expect(await written(stack, 'survived-')).toBe(40);
  expect(await written(stack, 'undone-')).toBe(0);
  expect(await recipientsOf(stack, 'to-leaver')).toEqual([]);
  expect(await recipientsOf(stack, 'after')).toEqual(['7']);

  const writers = [stack.services['notification-writer'], stack.services['second-writer']];
  expect(writers.map((writer) => writer.output()).join()).toContain(WENT_BACK);
  expect(await metric(writers[0], 'belfry_database_rewind_timestamp_seconds')).toBeGreaterThan(0);
  const status = await report(stack, 'status');
  expect(status).toMatchObject({ recovering: false, rewind: { undone_events: 60, missing_messages: 0 } });
  expect(status.rewind.lost_events).toBeGreaterThan(701);
  expect((await stack.cli(['status'])).stdout).toContain('went back in time');

  await LOSSES['the consumer is deleted'](stack.nats);
  // The business does one of the undone transactions again, with the same event id and content.
  await publishMany(stack, 'undone-here-', 1);
  await settled(stack, stack);
  expect(await written(stack, 'undone-')).toBe(1);
  expect(await count(stack, 'tb_notification')).toBe(753);
  expect([await audited(stack, 'database.rewound'), await audited(stack, 'event.undone')]).toEqual([1, 60]);
}, 240_000);

test('undone events stay away that a writer was writing, or that were still in the stream', async () => {
  const postgres = await startReplicatedPostgres();
  const stack = await startOn(postgres);
  const blocker = (await stack.database.pool.connect()).on('error', () => undefined);
  await blocker.query('BEGIN; LOCK tb_notification IN SHARE MODE');
  await postgres.fallBehind();
  await publishMany(stack, 'undone-held-', 10);
  await expect.poll(() => count(stack, 'pg_locks WHERE NOT granted')).toBeGreaterThan(0);
  // More than a writer takes in advance.
  await publishMany(stack, 'undone-waiting-', 7000);
  await expect.poll(async () => (await streamInfo(stack.nats)).state.last_seq).toBe(7010);
  expect((await consumerInfo(stack.nats)).num_pending).toBeGreaterThan(0);

  await postgres.failOver();
  blocker.release(true);
  // These get the row ids that the undone events had.
  await publishMany(stack, 'after-', 50);
  await settled(stack, stack);
  expect([await written(stack, 'undone-'), await written(stack, 'after-')]).toEqual([0, 50]);
  expect((await report(stack, 'status')).rewind).toMatchObject({ lost_events: 0, undone_events: 7010 });
  expect(await metric(stack.services['outbox-relay'], 'belfry_relay_republished_total')).toBe(0);
}, 240_000);

test('services that were down during the failover notice it when they start', async () => {
  const postgres = await startReplicatedPostgres();
  const stack = await startOn(postgres);
  const remote = await addOutbox(stack, 'remote-relay');
  await postgres.fallBehind();
  await publishMany(remote, 'lost-', 200);
  await publishMany(stack, 'undone-', 5);
  await settled(stack, stack, remote);
  for (const service of Object.values(stack.services)) service.signal('SIGKILL');

  await postgres.failOver();
  expect((await report(stack, 'status')).problems).toContainEqual(expect.stringContaining('restarted or replaced'));
  await Promise.all(['first', 'second'].map((key) => start(stack, key, 'notification-writer')));
  await expect.poll(() => written(stack, 'lost-')).toBe(200);
  expect(await written(stack, 'undone-')).toBe(0);
  expect((await report(stack, 'status')).rewind).toMatchObject({ lost_events: 200, undone_events: 5 });
}, 240_000);

test('a dump that is restored under another name catches up, and says what the stream no longer holds', async () => {
  const stack = await startOn();
  const remote = await addOutbox(stack, 'remote-relay');
  await remote.publish(refund('before'));
  await settled(stack, remote);
  await checkpointed(stack);
  await stack.services['outbox-relay'].stop();
  await stack.publish(refund('survived'));
  const dump = join(tempFolder(), 'belfry.dump');
  await runPostgresTool('pg_dump', '--format=custom', `--file=${dump}`, stack.database.url);
  await publishMany(remote, 'purged-', 3);
  await settled(stack, remote);
  await LOSSES['the stream is purged'](stack.nats);
  await start(stack, 'outbox-relay');
  await remote.publish(refund('lost'));
  await stack.publish(refund('undone'));
  await settled(stack, stack, remote);
  await Promise.all(Object.values(stack.services).map((service) => service.stop()));

  const database = await createDatabase({ migrated: false });
  onTestFinished(() => database.drop());
  await runPostgresTool('pg_restore', '--no-owner', '--exit-on-error', `--dbname=${database.url}`, dump);
  stack.env.DATABASE_URL = database.url;
  await Promise.all([start(stack, 'outbox-relay'), start(stack, 'notification-writer')]);
  await settled(stack, { database });
  const rows = await database.query('SELECT event_id FROM tb_notification ORDER BY event_id');
  expect(rows.map((row) => row.event_id)).toEqual(['before', 'lost', 'survived']);
  const status = await report(stack, 'status');
  expect(status.rewind).toMatchObject({ undone_events: 1, missing_messages: 3 });
  expect(status.problems).toContainEqual(expect.stringContaining('further than the stream reaches'));
  // The outbox in the dump has a new id, and its old one is not left behind as a silent outbox.
  const oldName = `${new URL(stack.database.url).pathname.slice(1)}.public`;
  await expect.poll(() => count({ database }, `tb_outbox_relay WHERE name = '${oldName}'`)).toBe(0);
});

test('crashes and broker faults raise no alarm, and going back to a copy of the files does', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.kill());
  const stack = await startOn(postgres);
  const writer = stack.services['notification-writer'];
  const crash = async (prefix: string) => {
    await postgres.kill();
    await postgres.start();
    writer.signal('SIGCONT');
    await publishMany(stack, prefix, 100);
    await settled(stack, stack);
    await checkpointed(stack);
  };
  await publishMany(stack, 'in-flight-', 3000);
  await crash('first-');
  await LOSSES['the consumer is deleted'](stack.nats);
  await crash('second-');
  await LOSSES['the stream is purged'](stack.nats);
  await crash('third-');
  writer.signal('SIGSTOP');
  await expect.poll(async () => (await consumerInfo(stack.nats)).num_waiting).toBe(0);
  await publishMany(stack, 'stolen-', 10);
  await expect.poll(() => steal(stack.nats, 10)).toBeGreaterThan(0);
  await crash('fourth-');
  await expect.poll(() => count(stack, 'tb_notification')).toBe(3410);
  expect(await count(stack, 'tb_database_rewind')).toBe(0);
  expect(writer.output()).not.toContain(WENT_BACK);

  // The copy has the same system identifier and the same timeline.
  const copy = await startCopy(postgres.url);
  await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund('lost')));
  await settled(stack);
  await Promise.all(Object.values(stack.services).map((service) => service.stop()));
  stack.env.DATABASE_URL = new URL(new URL(stack.database.url).pathname, copy.url).href;
  await start(stack, 'notification-writer');
  await expect.poll(() => report(stack, 'trace', 'lost')).toMatchObject({ outcome: 'delivered' });
  expect((await report(stack, 'status')).rewind).toMatchObject({ lost_events: 1, undone_events: 0 });
}, 240_000);
