import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { publishDirect } from '../../shared/producer/index.js';
import { apiData, count, recipientsOf, refund, report, snapshot } from '../support/events.js';
import { type GuardedStack, startGuardedStack } from './secure-servers.js';

const CONSUMER = 'BELFRY_EVENTS.notification-writer';
const SERVICES = ['outbox-relay', 'notification-writer', 'query-api'];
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
  expect(await apiData(stack, 7, `/${id}/target`)).toMatchObject({ target_id: 'R1', available: true });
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

/** The messages that reach a user's subscription to the subject from now on. A refused one gets none. */
async function listen(user: string, subject: string) {
  const connection = await guarded.connectAs(user);
  const heard = [];
  connection.subscribe(subject, { callback: (error, message) => error || heard.push(message.string()) });
  await connection.flush();
  return () => connection.flush().then(() => heard);
}

test('nobody but the writer hears the events that it pulls', async () => {
  const others = ['business', 'directory', 'query-api', 'outbox-relay', 'operator'];
  const subjects = ['>', '_INBOX.>', '_INBOX.*.>', '_INBOX.notification-writer.>'];
  const listeners = await Promise.all(others.flatMap((user) => subjects.map((subject) => listen(user, subject))));
  const writer = await listen('notification-writer', '_INBOX.notification-writer.>');
  await guarded.stack.publish(refund('private'));
  await delivered('private');
  expect((await Promise.all(listeners.map((heard) => heard()))).flat().join()).not.toContain('private');
  expect((await writer()).join()).toContain('private');
});

test.each(SERVICES)("%s may subscribe to its own replies, and to nobody else's", async (user) => {
  const connection = await guarded.connectAs(user);
  const others = [...SERVICES, 'belfry'].filter((name) => name !== user);
  for (const subject of ['_INBOX.>', '_INBOX.*.*', ...others.map((name) => `_INBOX.${name}.>`)]) {
    const refusal = await new Promise((callback) => connection.subscribe(subject, { callback }));
    expect(String(refusal), subject).toMatch(/Permissions Violation/);
  }
});

test("of another business user's replies, one hears only the stream's acknowledgements", async () => {
  const heard = await listen('business', '_INBOX.>');
  const directory = await guarded.connectAs('directory');
  directory.subscribe('belfry.access.shop_wallet', { callback: (_, request) => request.respond('{"available":true}') });
  await publishDirect(jetstream(directory), snapshot('account', 'quiet'));
  const api = await guarded.connectAs('query-api');
  expect((await api.request('belfry.access.shop_wallet', '{}', { timeout: 30_000 })).json()).toEqual({
    available: true,
  });
  expect((await heard()).map((text) => JSON.parse(text))).toEqual([
    { stream: 'BELFRY_EVENTS', seq: expect.any(Number) },
  ]);
});

test.each(SERVICES)('%s may not purge, edit, delete or copy the stream', async (user) => {
  const connection = await guarded.connectAs(user);
  const requests = ['PURGE', 'UPDATE', 'DELETE', 'MSG.DELETE', 'MSG.GET', 'SNAPSHOT', 'RESTORE'];
  const subjects = [...requests.map((verb) => `$JS.API.STREAM.${verb}.BELFRY_EVENTS`), '$JS.API.STREAM.CREATE.OTHER'];
  if (user !== 'notification-writer') {
    subjects.push(`$JS.API.CONSUMER.MSG.NEXT.${CONSUMER}`, '$JS.API.CONSUMER.DELETE.BELFRY_EVENTS.sms');
  }
  for (const subject of subjects) {
    // No request takes this body, so one that is let through changes nothing.
    await expect(connection.request(subject, '!', { timeout: 30_000 }), subject).rejects.toThrow(
      /Permissions Violation/,
    );
  }
});

test.each(['outbox-relay', 'notification-writer'])('%s can ask which database the others have', async (user) => {
  const answer = await (await guarded.connectAs(user)).request('belfry.ops.database', '', { timeout: 30_000 });
  expect(answer.json()).toEqual(expect.any(String));
});

test("the writer can ask the relay for an outbox's rows", async () => {
  await expect.poll(() => count(guarded.stack, 'tb_outbox_relay')).toBe(1);
  const [{ outbox_id }] = await guarded.stack.database.query('SELECT outbox_id FROM tb_outbox_relay');
  const writer = await guarded.connectAs('notification-writer');
  expect((await writer.request(`belfry.ops.outbox.${outbox_id}`, '[]', { timeout: 30_000 })).json()).toEqual([]);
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
