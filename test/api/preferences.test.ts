import { expect, test } from 'vitest';
import { useApi } from './inbox.js';

const api = useApi();
const mute = (user, ...muted_types) => user.put('/preferences', { body: JSON.stringify({ muted_types }) });
const muted = async (user) => (await user.get('/preferences')).data.muted_types;

test("a PUT replaces the recipient's muted types, and changes no row and nobody else's choice", async () => {
  const user = await api.signIn();
  const [other, namesake] = await Promise.all([api.signIn(), api.signIn('customer', user.id)]);
  await user.receive({ type: 'card_sync.failed' });
  await mute(namesake, 'customer.asset.expiring');
  expect(await muted(user)).toEqual([]);
  const { data } = await mute(user, 'wallet.low_balance', 'card_sync.failed', 'wallet.low_balance');
  expect(data).toEqual({ muted_types: ['card_sync.failed', 'wallet.low_balance'] });
  expect([await muted(user), await muted(other), await user.count()]).toEqual([data.muted_types, [], 1]);
  await mute(user, 'asset.expiring');
  expect(await muted(user)).toEqual(['asset.expiring']);
  await mute(user);
  expect([await muted(user), await muted(namesake)]).toEqual([[], ['customer.asset.expiring']]);
});

test.each([
  ['admin', 'refund.approved'],
  ['admin', 'system.alert'],
  ['admin', 'never.seen'],
  ['customer', 'card_sync.failed'],
])('%s cannot mute %s, and the refusal changes nothing', async (family, type) => {
  const user = await api.signIn(family);
  const allowed = family === 'admin' ? 'asset.expiring' : 'customer.asset.expiring';
  await mute(user, allowed);
  expect(await mute(user, type)).toMatchObject({ status: 400, code: 40001, msg: expect.stringContaining(type) });
  expect(await muted(user)).toEqual([allowed]);
});

test('a stored type that can no longer be muted is left out', async () => {
  const user = await api.signIn();
  await api.stack.database.query(
    "INSERT INTO tb_preference VALUES ($1, 'account', '{asset.expiring,dropped.type,system.alert}')",
    [user.id],
  );
  expect(await muted(user)).toEqual(['asset.expiring']);
});

test('first choices that are made at the same moment all succeed', async () => {
  const user = await api.signIn();
  const types = ['asset.expiring', 'package.expiring', 'card_sync.failed', 'wallet.low_balance'];
  const answers = await Promise.all(types.map((type) => mute(user, type)));
  expect(answers.map((answer) => answer.status)).toEqual([200, 200, 200, 200]);
  expect(await muted(user)).toHaveLength(1);
});
