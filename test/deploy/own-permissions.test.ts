// The services under permissions that are not quite the shipped ones.
import { expect, onTestFinished, test } from 'vitest';
import { recipientsOf, refund, report } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { startNats } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { read } from './workloads.js';

const SERVICES = ['outbox-relay', 'notification-writer', 'query-api'];
const NATS_PASSWORD = 'secret';

/** Starts the services under these permissions, and delivers an event. */
async function deliverUnder(permissions: string, userOf: (name: string) => string, env = {}) {
  const nats = await startNats({ config: permissions.replace(/\$NATS_\w+/g, NATS_PASSWORD) });
  onTestFinished(() => nats.kill());
  const stack = await startStack({ nats, services: [], env: { NATS_USER: userOf('operator'), NATS_PASSWORD, ...env } });
  onTestFinished(() => stack.stop());
  for (const name of SERVICES) stack.services[name] = spawnService(name, { ...stack.env, NATS_USER: userOf(name) });
  await Promise.all(SERVICES.map((name) => stack.services[name].ready()));
  await stack.publish(refund('first'));
  await stack.drained();
  expect(await recipientsOf(stack, 'first')).toEqual(['7']);
  await expect.poll(async () => (await report(stack, 'status')).consumer).toMatchObject({ lag: 0, ack_pending: 0 });
  return stack;
}

test('during an upgrade, the services deliver under the permissions of 0.2.0', async () => {
  await deliverUnder(read('test/deploy/fixtures/permissions-0.2.0.conf'), (name) => name);
});

test("a team's own user names and a JetStream domain work with the rules that the manual gives", async () => {
  const permissions = read('deploy/nats/permissions.conf')
    .replaceAll('user: ', 'user: team-')
    .replace(/"\$JS\.API(.*)"/g, (subject, rest) => `${subject}, "$JS.hub.API${rest}"`);
  const env = { NATS_JETSTREAM_DOMAIN: 'hub' };
  const stack = await deliverUnder(`jetstream { domain: hub }\n${permissions}`, (name) => `team-${name}`, env);
  for (const name of SERVICES) expect(stack.services[name].output(), name).not.toMatch(/Violation/);
});
