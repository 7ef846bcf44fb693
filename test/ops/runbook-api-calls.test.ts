// The runbook's procedures on a real NATS, as the user `operator`. Each `nats` command is imitated by its API calls.
import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '../../shared/local-servers/programs.js';
import { type GuardedStack, startGuardedStack } from '../deploy/secure-servers.js';
import { read } from '../deploy/workloads.js';
import { createDatabase } from '../support/database.js';
import { count, lowBalance, publishMany, recipientsOf, refund } from '../support/events.js';
import { tempFolder } from '../support/run.js';
import type { Stack } from '../support/stack.js';
import { apiEquivalents, natsCli, type RunNats } from './nats-commands.js';

let guarded: GuardedStack;
let operator: NatsConnection;
let stack: Stack;
let nats: RunNats;
beforeEach(async () => {
  guarded = await startGuardedStack(['outbox-relay', 'notification-writer']);
  stack = guarded.stack;
  operator = await guarded.connectAs('operator');
  nats = await natsCli(operator);
});
afterEach(() => guarded.stop());

const stop = (...names: string[]) => Promise.all(names.map((name) => stack.services[name].stop()));
const settled = { num_pending: 0, num_ack_pending: 0 };
const consumer = () => nats('consumer info').catch(String);
test('the API calls behind the commands that look show services, lag and messages; a second consumer takes nothing away', async () => {
  const commands = read('docs/runbook.md').match(/(?<=^ *)nats .*?(?= *(#.*)?$)/gm);
  expect(new Set(commands)).toEqual(new Set(Object.keys(await apiEquivalents(operator))));
  expect(await nats('micro ls')).toHaveProperty('version');

  // Stopping the writers is also how a server before 2.11 is paused.
  await stop('notification-writer');
  await nats('consumer add');
  await stack.publish(refund('first'), lowBalance('second', 's1'));
  await expect.poll(() => nats('stream info')).toMatchObject({ state: { messages: 2 } });
  await expect.poll(consumer).toMatchObject({ num_pending: 2 });
  expect((await nats('ops.status')).consumer.lag).toBe(2);
  expect((await nats('get BELFRY_EVENTS 42', 2)).json().event_id).toBe('second');
  expect((await nats('--last-for')).json().event_id).toBe('first');
  expect((await nats('consumer next', 'sms')).json().event_id).toBe('second');
  expect((await nats('consumer report')).map(({ name }) => name).sort()).toEqual(['notification-writer', 'sms']);

  await guarded.start('notification-writer');
  await stack.drained();
  expect(await count(stack, 'tb_event_outcome')).toBe(2);
});

test('a running writer follows edits, which also survive its restart', async () => {
  await nats('--max-deliver', 1);
  await nats('--wait', 30);
  await nats('stream edit');
  let sent = 0;
  const failOnce = async () => {
    const event_id = `unknown-${++sent}`;
    await stack.deliver({ event_id, type: 'not.in_the_catalog', data: {} });
    return (
      await stack.database.query('SELECT outcome, attempts FROM tb_event_outcome WHERE event_id = $1', [event_id])
    )[0];
  };
  await expect.poll(failOnce).toEqual({ outcome: 'dead_letter', attempts: 1 });
  await nats('--max-deliver', 10);
  await expect.poll(failOnce).toMatchObject({ outcome: 'retrying' });

  await stop('notification-writer', 'outbox-relay');
  await guarded.start('notification-writer', 'outbox-relay');
  expect((await consumer()).config).toMatchObject({ max_deliver: 10, ack_wait: 30e9 });
  expect((await nats('stream info')).config.max_bytes).toBe(2 * 1024 ** 3);
});

test('a message that somebody pulled is written all the same, and shows as unacknowledged until ack_wait has passed', async () => {
  await stop('notification-writer');
  await nats('--wait', 600);
  await stack.publish(refund('stuck'));
  await nats('consumer next', 'notification-writer');
  await guarded.start('notification-writer');
  await stack.drained();
  expect(await consumer()).toMatchObject({ num_ack_pending: 1 });
  await nats('--wait', 1);
  await expect.poll(consumer).toMatchObject(settled);
  expect(await recipientsOf(stack, 'stuck')).toEqual(['7']);
});

test('a removed consumer comes back and reads the stream again, and nothing is shown twice', async () => {
  await publishMany(stack, 'e', 200);
  await stack.drained();
  await nats('consumer rm');
  await stack.deliver(refund('after'));
  await expect.poll(consumer).toMatchObject({ ...settled, delivered: { stream_seq: 201 } });
  expect(await count(stack, 'tb_notification')).toBe(201);
});

test('a restored database keeps its read marks, and catches up from a restored stream', async () => {
  const { path, env } = await findPostgres();
  const run = (name: string, ...args: string[]) => execFileSync(join(dirname(realpathSync(path)), name), args, { env });
  const dump = join(tempFolder(), 'belfry.dump');
  await stack.deliver(refund('before'));
  await stack.database.query('UPDATE tb_notification SET is_read = true, read_at = now()');
  run('pg_dump', '--format=custom', `--file=${dump}`, stack.database.url);
  await stack.deliver(refund('undone with the outbox'));
  const since = refund('since');
  await jetstream(await guarded.connectAs('business')).publish(`belfry.events.${since.type}`, JSON.stringify(since));
  await expect.poll(() => recipientsOf(stack, 'since')).toEqual(['7']);
  await expect.poll(consumer).toMatchObject(settled);
  const backup = await nats('stream backup');

  await stop('outbox-relay', 'notification-writer');
  await stack.database.drop();
  const restored = await createDatabase({ migrated: false });
  onTestFinished(() => restored.drop());
  run('pg_restore', '--no-owner', '--exit-on-error', `--dbname=${restored.url}`, dump);
  await nats('stream rm');
  await nats('stream restore', backup);
  stack.env.DATABASE_URL = restored.url;
  await guarded.start('outbox-relay', 'notification-writer');

  await expect
    .poll(() => restored.query('SELECT event_id, is_read FROM tb_notification ORDER BY event_id'))
    .toEqual([
      { event_id: 'before', is_read: true },
      { event_id: 'since', is_read: false },
    ]);
});
