import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { publishDirect } from '../../shared/producer/index.js';
import { count, recipientsOf, refund, report, snapshot } from '../support/events.js';
import { type GuardedStack, startGuardedStack } from './secure-servers.js';

const CONSUMER = 'BELFRY_EVENTS.notification-writer';
let guarded: GuardedStack;
let business: NatsConnection;
beforeAll(async () => {
  guarded = await startGuardedStack();
  business = await guarded.connectAs('business');
});
afterAll(() => guarded.stop());

const delivered = (id: string) => expect.poll(() => recipientsOf(guarded.stack, id)).toEqual(['7']);

test('a business service publishes events and answers access checks', async () => {
  const { stack } = guarded;
  const checks = business.subscribe('belfry.access.refund_detail', {
    queue: 'belfry-access',
    callback: (_, request) => request.respond('{"available":true}'),
  });
  await publishDirect(jetstream(business), refund('direct'));
  await delivered('direct');
  const [{ id }] = await stack.database.query(`SELECT id FROM tb_notification WHERE event_id = 'direct'`);
  const headers = { authorization: `Bearer ${await stack.token('account', 7)}` };
  const response = await fetch(`${stack.apiUrl}/api/admin/notifications/${id}/target`, { headers });
  expect((await response.json()).data).toMatchObject({ target_id: 'R1', available: true });
  checks.unsubscribe();
});

test.each([
  '$JS.API.STREAM.MSG.GET.BELFRY_EVENTS',
  '$JS.API.DIRECT.GET.BELFRY_EVENTS',
  '$JS.API.STREAM.PURGE.BELFRY_EVENTS',
  '$JS.API.CONSUMER.CREATE.BELFRY_EVENTS',
  `$JS.API.CONSUMER.MSG.NEXT.${CONSUMER}`,
  `$JS.API.CONSUMER.DELETE.${CONSUMER}`,
  `$JS.ACK.${CONSUMER}.1.1.1.1.0`,
  'belfry.access.refund_detail',
  'belfry.ops.status',
])('neither business user may publish on %s', async (subject) => {
  for (const connection of [business, await guarded.connectAs('directory')]) {
    await expect(connection.request(subject, '', { timeout: 30_000 })).rejects.toThrow(/Permissions Violation/);
  }
});

test.each(['>', 'belfry.events.>', 'belfry.*.>', '$JS.>'])(
  'a business service may not subscribe to %s',
  async (subject) => {
    const refusal = await new Promise((callback) => business.subscribe(subject, { callback }));
    expect(String(refusal)).toMatch(/Permissions Violation/);
  },
);

test("listening to every inbox shows a business service nothing of the writer's pulls", async () => {
  const [heard, heardInside] = [[], []];
  const operator = await guarded.connectAs('operator');
  business.subscribe('_INBOX.>', { callback: (_, message) => heard.push(message.string()) });
  operator.subscribe('_INBOX.>', { callback: (_, message) => heardInside.push(message.string()) });
  await Promise.all([business.flush(), operator.flush()]);
  await guarded.stack.publish(refund('private'));
  await delivered('private');
  await Promise.all([business.flush(), operator.flush()]);
  expect(heardInside).not.toEqual([]);
  expect(heard).toEqual([]);
  await operator.close();
});

test('a reply subject does not reach the JetStream API', async () => {
  const api = await jetstreamManager(await guarded.connectAs('operator'));
  await guarded.stack.publish(refund('kept'));
  await delivered('kept');
  // The stream's answer, {"stream": ..., "seq": ...}, reads as a request to purge up to that message.
  const reply = '$JS.API.STREAM.PURGE.BELFRY_EVENTS';
  business.publish('belfry.events.refund.rejected', JSON.stringify(refund('with-reply')), { reply });
  await delivered('with-reply');
  expect((await api.streams.info('BELFRY_EVENTS')).state.first_seq).toBe(1);
});

test("only the relay and the directory's owner can change the directory", async () => {
  const { stack } = guarded;
  const forged = snapshot('account', 'forged', { roles: ['finance'] });
  for (const user of ['business', 'operator', 'query-api', 'notification-writer']) {
    const connection = await guarded.connectAs(user);
    const sent = connection.request(`belfry.events.${forged.type}`, JSON.stringify(forged), { timeout: 30_000 });
    await expect(sent, user).rejects.toThrow(/Permissions Violation/);
  }
  await jetstream(business).publish('belfry.events.system.alert', JSON.stringify(forged));
  await expect.poll(() => count(stack, `tb_event_outcome WHERE outcome = 'dead_letter'`)).toBe(1);
  expect((await stack.cli(['directory', 'show', '--account', 'forged'])).stdout).not.toContain('finance');

  await publishDirect(
    jetstream(await guarded.connectAs('directory')),
    snapshot('account', 'a', { roles: ['finance'] }),
  );
  await stack.publish(snapshot('account', 'b', { roles: ['finance'] }));
  await stack.drained();
  for (const id of ['a', 'b']) {
    expect(JSON.stringify(await report(stack, 'directory', 'show', '--account', id))).toContain('finance');
  }
});

test("Belfry's own services are refused nothing", async () => {
  const operator = await guarded.connectAs('operator');
  // Enough requests for each service of the queue group to answer some.
  for (let i = 0; i < 30; i++) {
    const status = await operator.request('belfry.ops.status', '', { timeout: 30_000 });
    expect(status.json().consumer).toHaveProperty('lag');
  }
  for (const service of Object.values(guarded.stack.services)) expect(service.output()).not.toMatch(/Violation/);
});

test("the system user can list the servers, which the operator's and an anonymous client cannot", async () => {
  const ping = (connection: NatsConnection) => connection.request('$SYS.REQ.SERVER.PING', '', { timeout: 30_000 });
  const system = await guarded.connectAs('system');
  expect((await ping(system)).json().server.id).toBe(system.info.server_id);
  await expect(ping(await guarded.connectAs('operator'))).rejects.toThrow(/Permissions Violation/);
  const anonymous = connect({ servers: guarded.stack.nats.url, tls: { ca: guarded.certificate.cert } });
  await expect(anonymous).rejects.toThrow(/Authorization Violation/);
});
