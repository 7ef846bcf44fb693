import { connect, type NatsConnection } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { inDays, useApi } from './inbox.js';

const api = useApi({ env: { CATALOG: 'test/api/team-catalog.mjs' } });
const NOWHERE = { target_type: null, target_id: null, target_key: null, available: false };
const REFUND = { ref_type: 'refund_detail', ref_id: '42' };

let owner: NatsConnection;
const questions = [];
/** What the owner of every resource replies about each recipient; null is silence. It allows the others. */
const replies = new Map<string, string | null>();

async function untilTargetsResolve() {
  const user = await api.signIn();
  const [id] = await user.receive(REFUND);
  await vi.waitUntil(async () => (await user.get(`/${id}/target`)).status === 200, { timeout: 45_000 });
}

beforeAll(async () => {
  owner = await connect({ servers: api.stack.nats.url, reconnectTimeWait: 100, maxReconnectAttempts: -1 });
  owner.subscribe('belfry.access.>', {
    callback(_, message) {
      const question = { subject: message.subject, ...message.json() };
      questions.push(question);
      const reply = replies.get(question.recipient_id);
      if (reply !== null) message.respond(reply ?? '{"available":true,"url":"https://example.com/"}');
    },
  });
  await untilTargetsResolve();
});
afterAll(() => owner.close());

test.each([...buildCatalog().targetTypes, 'invoice_detail'])(
  '%s resolves to structured parameters and nothing else',
  async (target_type) => {
    const user = await api.signIn();
    const [target_id, target_key] = target_type === 'system_config' ? [null, 'wecom.secret_name'] : ['42', null];
    const [id] = await user.receive({ ref_type: target_type, ref_id: target_id, ref_key: target_key });
    const target = { target_type, target_id, target_key };
    expect((await user.get(`/${id}/target`)).data).toEqual({ ...target, available: true });
    const asker = { recipient_kind: 'account', recipient_id: user.id };
    expect(questions.at(-1)).toEqual({ subject: `belfry.access.${target_type}`, ...asker, ...target });
  },
);

test("another's, missing, expired, unknown and malformed targets all lead nowhere, and nobody is asked", async () => {
  const user = await api.signIn();
  const [other, namesake] = await Promise.all([api.signIn(), api.signIn('customer', user.id)]);
  const own = await user.receive(
    {},
    { ...REFUND, expires_at: inDays(-1) },
    { ...REFUND, ref_type: 'unknown_page' },
    { ...REFUND, ref_type: '> x' },
    { ...REFUND, ref_id: 'https://example.com/' },
    { ...REFUND, ref_key: '../admin' },
  );
  const ids = [...own, ...(await other.receive(REFUND)), ...(await namesake.receive(REFUND)), '987654', '9'.repeat(40)];
  const asked = questions.length;
  for (const { status, data } of await Promise.all(ids.map((id) => user.get(`/${id}/target`)))) {
    expect({ status, data }).toEqual({ status: 200, data: NOWHERE });
  }
  expect(questions).toHaveLength(asked);
});

test('the owner decides at each click, and a denied or deleted resource keeps its notification', async () => {
  const user = await api.signIn();
  const [id] = await user.receive(REFUND);
  expect((await user.get(`/${id}/target`)).data.available).toBe(true);
  replies.set(user.id, '{"available":false}');
  expect((await user.get(`/${id}/target`)).data).toEqual(NOWHERE);
  expect([await user.ids(), await user.count()]).toEqual([[id], 1]);
  await user.put(`/${id}/read`);
  expect(await user.count()).toBe(0);
  const metrics = await (await fetch(`${api.stack.services['query-api'].opsUrl}/metrics`)).text();
  expect(metrics).toContain('belfry_access_checks_total{result="denied"} 1');
});

test.each(['{"available":"true"}', '{"available":1}', 'true', '{}', '', 'yes', null])(
  'the reply %j is a 503',
  async (reply) => {
    const user = await api.signIn();
    const [id] = await user.receive(REFUND);
    replies.set(user.id, reply);
    expect(await user.get(`/${id}/target`)).toMatchObject({ status: 503, code: 50303, data: null });
  },
);

test('while NATS is down only targets fail, and they come back with it', async () => {
  const user = await api.signIn();
  const [id] = await user.receive(REFUND);
  await api.stack.nats.kill();
  expect(await user.get(`/${id}/target`)).toMatchObject({ status: 503, code: 50303 });
  expect(await user.count()).toBe(1);
  expect((await fetch(`${api.stack.services['query-api'].opsUrl}/readyz`)).status).toBe(200);
  await api.stack.nats.start();
  await untilTargetsResolve();
});
