import { expect, onTestFinished, test } from 'vitest';
import { publishMany, recipientsOf, refund, report } from '../support/events.js';
import { freePort, startNats, startPostgres } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { operate, streamInfo } from './broker.js';

test('through a leaf node, NATS_JETSTREAM_DOMAIN keeps the stream on the hub', async () => {
  const leafPort = await freePort();
  const hub = await startNats({ config: `jetstream { domain: hub }\nleafnodes { listen: "127.0.0.1:${leafPort}" }` });
  onTestFinished(() => hub.kill());
  const leaf = await startNats({
    config: `jetstream { domain: edge }\nleafnodes { remotes: [{ url: "nats://127.0.0.1:${leafPort}" }] }`,
  });
  onTestFinished(() => leaf.kill());
  const postgres = await startPostgres();
  onTestFinished(() => postgres.kill());
  const services = ['outbox-relay', 'notification-writer'];
  const stack = await startStack({ nats: leaf, postgres, services, env: { NATS_JETSTREAM_DOMAIN: 'hub' } });
  onTestFinished(() => stack.stop());

  await publishMany(stack, 'event-', 500);
  await stack.drained();
  // The writer then reads the last events again, which also goes through the domain.
  await postgres.kill();
  await postgres.start();
  await stack.publish(refund('last'));
  await expect.poll(() => recipientsOf(stack, 'last')).toEqual(['7']);

  expect((await streamInfo(hub)).state.messages).toBeGreaterThanOrEqual(501);
  expect(await operate(leaf, (api) => api.streams.names().next())).toEqual([]);
  await expect.poll(async () => (await report(stack, 'status')).consumer).toMatchObject({ lag: 0, ack_pending: 0 });
});
