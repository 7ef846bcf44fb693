import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeNotifications } from '../../services/notification-writer/sql/write-notifications.js';
import { LOSSES, publishRaw } from '../faults/broker.js';
import { alert, apiData, count, lowBalance, refund, report, snapshot, withdrawal } from '../support/events.js';
import { type Stack, startStack, type TestEvent } from '../support/stack.js';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack({ env: { RETRY_DELAYS: '0.2' } });
});
afterAll(() => stack.stop());

const get = (account: string, path = '') => apiData(stack, account, path);

/** The events that an account's list shows, the oldest first. */
async function shownTo(account: string) {
  const ids = (await get(account)).items.map((item) => item.id);
  const rows = await stack.database.query('SELECT event_id FROM tb_notification WHERE id = ANY ($1) ORDER BY id', [
    ids,
  ]);
  return rows.map((row) => row.event_id);
}

const toppedUp = (eventId: string, shop: string) =>
  withdrawal(eventId, { type: 'wallet.low_balance', target_id: shop });

test('a withdrawn event is not listed or counted for anybody, has no target, stays stored and is audited', async () => {
  await stack.deliver(alert('mistake', { account_ids: ['a', 'b'], integration_log_id: 5 }), refund('kept', 'a'));
  const [{ id }] = (await get('b')).items;
  await stack.deliver(withdrawal('oops', { event_id: 'mistake' }));
  expect([await shownTo('a'), await shownTo('b')]).toEqual([['kept'], []]);
  expect((await get('b', '/unread-count')).count).toBe(0);
  expect(await get('b', `/${id}/target`)).toMatchObject({ available: false, target_id: null });
  expect(await count(stack, "tb_notification WHERE event_id = 'mistake'")).toBe(2);
  expect(await stack.database.query("SELECT event_id, detail FROM tb_audit_event WHERE action ~ 'withdrawn'")).toEqual([
    { event_id: 'mistake', detail: { withdrawal_id: 'oops', rows: 2 } },
  ]);
});

test('an event is hidden when it is written after its withdrawal, or replayed', async () => {
  await stack.deliver(alert('unheard', { roles: ['later'] }));
  await stack.deliver(withdrawal('w-early', { event_id: 'tardy' }), withdrawal('w-unheard', { event_id: 'unheard' }));
  await stack.deliver(refund('tardy', 'c'), snapshot('account', 'c', { roles: ['later'] }));
  await report(stack, 'replay', 'unheard');
  await expect.poll(() => count(stack, "tb_notification WHERE recipient_id = 'c'")).toBe(2);
  expect(await shownTo('c')).toEqual([]);
});

test('a withdrawal by target hides what was published before it, within one transaction too', async () => {
  await stack.deliver(
    snapshot('shop', 's1', { primary_account_id: 'd' }),
    snapshot('shop', 's2', { primary_account_id: 'd' }),
    lowBalance('old', 's1'),
    refund('other-type', 'd', { refund_id: 's1' }),
  );
  await stack.deliver(
    lowBalance('just-before', 's1'),
    lowBalance('other-shop', 's2'),
    toppedUp('paid', 's1'),
    lowBalance('after', 's1'),
  );
  const shown = ['other-type', 'other-shop', 'after'];
  expect(await shownTo('d')).toEqual(shown);

  await stack.deliver(toppedUp('paid', 's1'));
  await LOSSES['the consumer is deleted']?.(stack.nats);
  await stack.deliver(lowBalance('latest', 's1'));
  expect(await shownTo('d')).toEqual([...shown, 'latest']);
});

test('an event that was published before a withdrawal stays hidden through its retries and a replay', async () => {
  await stack.deliver(
    lowBalance('stuck-before', 'unknown'),
    toppedUp('paid-2', 'unknown'),
    lowBalance('stuck-after', 'unknown'),
  );
  await expect.poll(() => count(stack, "tb_event_outcome WHERE outcome = 'dead_letter'")).toBe(2);
  await stack.deliver(snapshot('shop', 'unknown', { primary_account_id: 'e' }));
  await report(stack, 'replay', '--all');
  await expect.poll(() => count(stack, "tb_notification WHERE recipient_id = 'e'")).toBe(2);
  expect(await shownTo('e')).toEqual(['stuck-after']);
});

test('an event that waits for its retry stays hidden when it is published again after the withdrawal', async () => {
  await stack.deliver(lowBalance('repeated', 'slow'), toppedUp('paid-3', 'slow'));
  const postpone = "UPDATE tb_event_outcome SET outcome = 'retrying', due_at = 'infinity' WHERE event_id = 'repeated'";
  await expect.poll(() => count(stack, "tb_event_outcome WHERE outcome = 'dead_letter'")).toBe(1);
  await stack.database.query(postpone);
  await stack.deliver(snapshot('shop', 'slow', { primary_account_id: 'h' }), lowBalance('repeated', 'slow'));
  expect([await count(stack, "tb_notification WHERE recipient_id = 'h'"), await shownTo('h')]).toEqual([1, []]);
});

test('a withdrawal does not wait for a write whose connection went silent before all of it was sent', async () => {
  const silent = await stack.database.pool.connect();
  onTestFinished(() => silent.release(true));
  const sendHalf = { query: async ({ text }) => [silent.connection.parse({ text })] };
  await writeNotifications(sendHalf, []);
  await expect
    .poll(() => count(stack, `pg_locks WHERE pid = ${silent.processID} AND relation = 'tb_notification'::regclass`))
    .toBeGreaterThan(0);
  await stack.deliver(refund('beside-silence', 'i'), withdrawal('w-silence', { event_id: 'beside-silence' }));
  expect(await shownTo('i')).toEqual([]);
});

test('a direct withdrawal hides a target that is named by a key, and an imported row', async () => {
  const invalid = (event_id: string) => ({
    event_id,
    type: 'wecom.config.invalid',
    data: { config_key: 'k', reason: 'r' },
  });
  await stack.deliver(snapshot('account', 'f', { roles: ['ops'] }), invalid('broken'));
  await stack.database.query(`
    INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_key)
    VALUES ('imported', 'account', 'f', 'system', 'wecom.config.invalid', 'critical', 't', 'b', 'system_config', 'k')`);
  expect(await shownTo('f')).toEqual(['broken', 'imported']);
  const fixed = withdrawal('fixed', { type: 'wecom.config.invalid', target_id: 'k' });
  await publishRaw(stack.nats, 'notification.withdrawn', JSON.stringify(fixed));
  await expect.poll(() => shownTo('f')).toEqual([]);
});

test('a withdrawal for one person leaves the others their rows, and a field that it does not know hides nothing', async () => {
  await stack.deliver(alert('for-three', { account_ids: ['j', 'k', 'l'] }));
  await stack.deliver(
    withdrawal('w-j', { event_id: 'for-three', account_id: 'j' }),
    withdrawal('w-k', { event_id: 'for-three', recipient_id: 'k' }),
  );
  expect([await shownTo('j'), await shownTo('k'), await shownTo('l')]).toEqual([[], ['for-three'], ['for-three']]);
  expect((await report(stack, 'trace', 'w-k')).reason).toContain('data.recipient_id is not a field');
});

test("withdrawing a card's warning leaves that of the device with the same id", async () => {
  const type = 'package.expiring';
  const expiring = (asset_type: string) => ({
    event_id: `${asset_type}-5`,
    type,
    data: { shop_id: 'assets', package_name: 'P', asset_type, asset_id: 5, expires_at: '2099-01-01T00:00:00Z' },
  });
  await stack.deliver(snapshot('shop', 'assets', { primary_account_id: 'm' }), expiring('card'), expiring('device'));
  await stack.deliver(withdrawal('w-either', { type, target_id: 5 }));
  await stack.deliver(withdrawal('w-card', { type, target_type: 'card_detail', target_id: 5 }));
  expect(await shownTo('m')).toEqual(['device-5']);
  expect((await report(stack, 'trace', 'w-either')).reason).toContain('data.target_type is missing');
});

test('the audit counts a row once, however many withdrawals select it', async () => {
  await stack.deliver(alert('crowded', { account_ids: ['n', 'o', 'p'], integration_log_id: 'busy' }));
  await stack.deliver(
    ...Array.from({ length: 50 }, (_, n) => withdrawal(`many-${n}`, { type: 'system.alert', target_id: 'busy' })),
    withdrawal('many-by-id', { event_id: 'crowded' }),
  );
  const [audited] = await stack.database.query(`
    SELECT count(*)::int AS records, sum((detail ->> 'rows')::int)::int AS rows
    FROM tb_audit_event WHERE detail ->> 'withdrawal_id' LIKE 'many-%'`);
  expect(audited).toEqual({ records: 51, rows: 3 });
});

/** Publishes in one transaction, as a database does whose clock is an hour ahead. */
async function deliverAhead(...events: TestEvent[]) {
  await stack.database.query(
    `INSERT INTO tb_outbox_event (event_id, type, data, created_at)
     SELECT *, clock_timestamp() + interval '1 hour' FROM json_to_recordset($1) AS event (event_id text, type text, data json)`,
    [JSON.stringify(events)],
  );
  await stack.drained();
}

test('a withdrawal from a clock that is ahead hides what came before it, and no later warning', async () => {
  await stack.deliver(snapshot('shop', 'fast', { primary_account_id: 'q' }));
  await deliverAhead(lowBalance('ahead-before', 'fast'), toppedUp('paid-4', 'fast'), lowBalance('ahead-after', 'fast'));
  await stack.deliver(lowBalance('on-time', 'fast'));
  expect(await shownTo('q')).toEqual(['ahead-after', 'on-time']);
  await stack.deliver(toppedUp('paid-5', 'fast'));
  expect(await shownTo('q')).toEqual([]);
});
