import { expect, onTestFinished, test } from 'vitest';
import { count, refund } from '../support/events.js';
import { startPostgres } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { consumerInfo, publishRaw } from './broker.js';

test('with synchronous_commit off, a killed backend loses no event that was acknowledged', async () => {
  // Nothing else flushes the log during the test, so a commit that did not wait for it is certain to be lost.
  const lazyWriters = { bgwriter_lru_maxpages: 0, autovacuum: 'off' };
  const postgres = await startPostgres({ settings: { synchronous_commit: 'off', ...lazyWriters } });
  onTestFinished(() => postgres.kill());
  const stack = await startStack({ postgres, services: ['notification-writer'] });
  onTestFinished(() => stack.stop());
  await stack.database.query('CHECKPOINT');
  const [walWriter] = await stack.database.query(`SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'`);
  process.kill(walWriter.pid, 'SIGSTOP');

  for (let n = 0; n < 20; n++) await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund(`event-${n}`)));
  await expect.poll(() => consumerInfo(stack.nats)).toMatchObject({ ack_floor: { stream_seq: 20 } });
  // A writer that read the stream again would hide the loss.
  stack.services['notification-writer'].signal('SIGKILL');

  const backend = await stack.database.pool.connect();
  const [{ pid }] = (await backend.on('error', () => undefined).query('SELECT pg_backend_pid() AS pid')).rows;
  process.kill(pid, 'SIGKILL');
  process.kill(walWriter.pid, 'SIGKILL');
  backend.release(true);

  const restarted = `pg_stat_activity WHERE backend_type = 'walwriter' AND pid <> ${walWriter.pid}`;
  await expect.poll(() => count(stack, restarted)).toBe(1);
  expect(await count(stack, 'tb_notification')).toBe(20);
});
