import { expect, test } from 'vitest';
import { begin, useApi, waitingForLocks } from './inbox.js';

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
  ['customer', 'package.expiring'],
  ['admin', 'customer.asset.expiring'],
])('%s cannot mute %s, and the refusal changes nothing', async (family, type) => {
  const user = await api.signIn(family);
  const allowed = family === 'admin' ? 'asset.expiring' : 'customer.asset.expiring';
  await mute(user, allowed);
  expect(await mute(user, type)).toMatchObject({ status: 400, code: 40001, msg: expect.stringContaining(type) });
  expect(await muted(user)).toEqual([allowed]);
});

test('a key that is not known is refused, and changes nothing', async () => {
  const user = await api.signIn();
  await user.put('/preferences', { body: JSON.stringify({ muted_types: ['asset.expiring'], recipient_id: '7' }) });
  const answer = await user.put('/preferences', {
    body: JSON.stringify({ muted_types: [], muted_categories: ['sync'] }),
  });
  expect(answer).toMatchObject({ code: 40001, msg: expect.stringContaining('muted_categories') });
  expect(await muted(user)).toEqual(['asset.expiring']);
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

// An erasure writes its marker, and deletes the preferences in a later statement.
const writeMarker = (session, user, kind = 'account') =>
  session.query(
    `INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles) VALUES ($1, $2, 2 ^ 53, false, true, '{}')
     ON CONFLICT (kind, id) DO UPDATE SET version = excluded.version`,
    [kind, user.id],
  );
const deletePreferences = (session, user) =>
  session.query('DELETE FROM tb_preference WHERE recipient_id = $1', [user.id]);

/** Gives a promise that is under way the time to end, or to be the `n`th that waits for a lock. */
async function endedOrWaiting(promise, n) {
  let ended = false;
  void promise.finally(() => {
    ended = true;
  });
  await expect.poll(async () => ended || (await waitingForLocks(api.stack.database)).length >= n).toBe(true);
}

test("an erased person's token stores no preferences, and a namesake's does", async () => {
  const user = await api.signIn();
  const namesake = await api.signIn('customer', user.id);
  await writeMarker(api.stack.database, user);
  expect(await mute(user, 'asset.expiring')).toMatchObject({ status: 200, data: { muted_types: [] } });
  await mute(namesake, 'customer.asset.expiring');
  expect([await muted(user), await muted(namesake)]).toEqual([[], ['customer.asset.expiring']]);
});

test('a PUT that comes while an erasure is not yet committed leaves nothing', async () => {
  const user = await api.signIn();
  const erasure = await begin(api.stack.database);
  await writeMarker(erasure, user);
  await deletePreferences(erasure, user);
  const answer = mute(user, 'asset.expiring');
  await endedOrWaiting(answer, 1);
  await erasure.query('COMMIT');
  expect([(await answer).status, await muted(user)]).toEqual([200, []]);
});

test.each([false, true])('an erasure deletes what a PUT is still storing (known person: %s)', async (isKnown) => {
  const { database } = api.stack;
  const user = await api.signIn();
  if (isKnown) {
    const snapshot = `(kind, id, version, enabled, deleted, roles) VALUES ('account', $1, 1, true, false, '{}')`;
    await database.query(`INSERT INTO tb_directory_recipient ${snapshot}`, [user.id]);
  }
  // This holds the PUT between its insert and its commit.
  await database.query(`
    CREATE OR REPLACE FUNCTION wait_for_test() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
    CREATE OR REPLACE TRIGGER held AFTER INSERT ON tb_preference EXECUTE FUNCTION wait_for_test()`);
  const release = await database.hold('SELECT pg_advisory_xact_lock(1)');
  const answer = mute(user, 'asset.expiring');
  await endedOrWaiting(answer, 1);
  const erased = writeMarker(database, user).then(() => deletePreferences(database, user));
  await endedOrWaiting(erased, 2);
  release();
  await erased;
  expect([(await answer).status, await muted(user)]).toEqual([200, []]);
});
