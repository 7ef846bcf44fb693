// The outbox's clock is an hour ahead, so an event's time is that of its first arrival in the stream.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { count, lowBalance, publishMany, recipientsOf, snapshot, withdrawal } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { type Stack, startStack } from '../support/stack.js';
import { LOSSES, operate, publishRaw } from './broker.js';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env: { LEASE_SECONDS: '2' } });
  await stack.database.query("ALTER TABLE tb_outbox_event ALTER created_at SET DEFAULT clock_timestamp() + '1 hour'");
  await stack.deliver(snapshot('shop', 's', { primary_account_id: 'a' }));
});
afterAll(() => stack.stop());

const toppedUp = (eventId: string) => withdrawal(eventId, { type: 'wallet.low_balance', target_id: 's' });
const isShown = async (id: string) =>
  (await count(stack, `tb_notification WHERE event_id = '${id}' AND withdrawn_at IS NULL`)) === 1;

test('a withdrawal that NATS lost keeps its first arrival when the relay publishes it again', async () => {
  await stack.deliver(lowBalance('before', 's'));
  await stack.services['notification-writer'].stop();
  await stack.publish(toppedUp('lost'));
  await expect.poll(() => count(stack, 'tb_outbox_event WHERE stream_seq IS NOT NULL')).toBe(1);
  stack.services['outbox-relay'].signal('SIGSTOP');
  await LOSSES['the stream is purged'](stack.nats);
  await publishRaw(stack.nats, 'wallet.low_balance', JSON.stringify(lowBalance('between', 's')));
  stack.services['outbox-relay'].signal('SIGCONT');
  stack.services['notification-writer'] = spawnService('notification-writer', stack.env);
  await stack.drained();
  expect([await isShown('before'), await isShown('between')]).toEqual([false, true]);
});

test('a transaction keeps its order when other events commit between its rows', async () => {
  // A long transaction keeps deleted rows, which makes the relay read from the start of the outbox less often.
  const release = await stack.database.hold('SELECT pg_current_xact_id()');
  await publishMany(stack, 'dead-weight-', 5000);
  await stack.drained();
  const session = await stack.database.pool.connect();
  const publish = ({ event_id, type, data }) =>
    session.query('SELECT belfry_publish($1, $2, $3::text)', [event_id, type, JSON.stringify(data)]);
  for (let round = 0; round < 5; round++) {
    await session.query('BEGIN');
    await publish(toppedUp(`first-${round}`));
    await publishMany(stack, `meanwhile-${round}-`, 1);
    await expect.poll(() => recipientsOf(stack, `meanwhile-${round}-1`), { interval: 5 }).toHaveLength(1);
    await publish(lowBalance(`second-${round}`, 's'));
    await session.query('COMMIT');
    await stack.drained();
    expect(await isShown(`second-${round}`)).toBe(true);
  }
  session.release();
  release();
});

test('a snapshot that the relay publishes again does not replace a later one of the same version', async () => {
  const [early, late] = ['early', 'late'].map((role) => snapshot('account', 'b', { roles: [role] }));
  await stack.deliver(early, late);
  await operate(stack.nats, async (api, connection) => {
    const { last_seq } = (await api.streams.info('BELFRY_EVENTS')).state;
    const { subject, data, header } = await api.streams.getMessage('BELFRY_EVENTS', { seq: last_seq - 1 });
    // The last part of the id counts how often the row has been published again.
    header.set('Nats-Msg-Id', header.get('Nats-Msg-Id').replace(/0$/, '1'));
    const ack = await connection.request(subject, data, { headers: header, timeout: 10_000 });
    // The earlier one is in the stream once more: JetStream did not drop it as a duplicate.
    expect([Buffer.from(data).toString(), ack.json().seq]).toEqual([expect.stringContaining('early'), last_seq + 1]);
  });
  await stack.deliver(lowBalance('afterwards', 's'));
  expect(await stack.database.query("SELECT roles FROM tb_directory_recipient WHERE id = 'b'")).toEqual([
    { roles: ['late'] },
  ]);
});
