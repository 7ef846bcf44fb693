import { expect, onTestFinished, test } from 'vitest';
import { createChannel } from '../../shared/channel/index.js';
import { createDatabase } from '../support/database.js';
import { refund, resolution, snapshot, ticket, withdrawal } from '../support/events.js';
import { ROOT } from '../support/run.js';
import { startStack } from '../support/stack.js';

const DAY = { from: '2020-01-02T00:00:00Z', to: new Date('2020-01-03T00:00:00Z') };

async function collect(iterable, pick = (value) => value) {
  const values = [];
  for await (const value of iterable) values.push(pick(value));
  return values;
}

/** A channel on an empty database, and a way to add rows from SQL for each `n` up to a count. */
async function open() {
  const database = await createDatabase();
  const channel = createChannel({ databaseUrl: database.url });
  onTestFinished(() => database.drop());
  const insert = (count, given) => {
    const columns = {
      event_id: 'gen_random_uuid()',
      recipient_kind: "'account'",
      category: "'approval'",
      type: "'refund.approved'",
      severity: "'info'",
      title: 'n',
      body: "''",
      created_at: "'2020-01-02T12:00:00Z'",
      ...given,
    };
    return database.query(`INSERT INTO tb_notification (${Object.keys(columns)})
      SELECT ${Object.values(columns)} FROM generate_series(1, ${count}) AS n`);
  };
  return { database, channel, insert };
}

test("gives each enabled person the items that the API lists as unread, with that person's language", async () => {
  const CATALOG = `${ROOT}/test/support/tickets-catalog.mjs`;
  const stack = await startStack({ env: { CATALOG } });
  onTestFinished(() => stack.stop());
  const from = new Date();
  await stack.publish(
    snapshot('account', 'ann', { locale: 'de', time_zone: 'Europe/Berlin' }),
    snapshot('customer', 'bob', { enabled: false }),
    ticket('open', 7, 1, { to: ['ann', 'bob', 'disabled', 'deleted'], agent_name: 'Agent' }),
    ...['plain', 'withdrawn', 'resolved'].map((id) => refund(id, 'ann')),
    withdrawal('w', { event_id: 'withdrawn' }),
    resolution('r', { event_id: 'resolved' }),
    snapshot('account', 'disabled', { enabled: false }),
    snapshot('account', 'deleted', { deleted: true }),
  );
  await stack.drained();
  const channel = createChannel({ databaseUrl: stack.database.url, catalog: (await import(CATALOG)).default });
  onTestFinished(() => channel.close());
  const [ann, ...others] = await collect(channel.unread({ from, to: new Date() }));

  const headers = { authorization: `Bearer ${await stack.token('account', 'ann')}` };
  const { data } = await (await fetch(`${stack.apiUrl}/api/admin/notifications?is_read=false`, { headers })).json();
  expect(ann.items).toStrictEqual(['plain', 'open'].map((event_id, i) => ({ ...data.items[i], event_id })));
  expect(ann).toMatchObject({ recipient_id: 'ann', locale: 'de', time_zone: 'Europe/Berlin', count: 2 });
  expect(await collect(ann.older())).toEqual([]);
  expect(others).toMatchObject([{ recipient_id: 'bob', locale: 'zh-CN', time_zone: 'Asia/Shanghai', count: 1 }]);
});

test('takes the start of the span and not its end, and nothing that the person is not shown', async () => {
  const { channel, insert } = await open();
  await insert(1, { recipient_id: "'too early'", created_at: "'2020-01-01T23:59:59.999999Z'" });
  await insert(1, { recipient_id: "'first'", created_at: "'2020-01-02T00:00:00Z'" });
  await insert(1, { recipient_id: "'last'", created_at: "'2020-01-02T23:59:59.999999Z'" });
  await insert(1, { recipient_id: "'too late'", created_at: "'2020-01-03T00:00:00Z'" });
  await insert(1, { recipient_id: "'expired'", expires_at: 'now()' });
  await insert(1, { recipient_id: "'first'", recipient_kind: "'personal_customer'" });
  await insert(1, { recipient_id: "'hidden'", recipient_kind: "'personal_customer'", category: "'sync'" });
  const people = await collect(channel.unread(DAY), (one) => `${one.recipient_kind} ${one.recipient_id} ${one.count}`);
  await channel.close();
  expect(people).toEqual(['account first 1', 'account last 1', 'personal_customer first 1']);
});

test.each([
  [undefined, 'needs "from"'],
  [{ from: DAY.from, to: null }, 'needs "to"'],
  [{ ...DAY, from: '2020-01-02 00:00' }, 'needs "from"'],
  [{ ...DAY, to: new Date(Number.NaN) }, 'needs "to"'],
  [{ from: DAY.to, to: DAY.from }, 'after its "to"'],
])('refuses the span %j', async (span, message) => {
  const channel = createChannel({ databaseUrl: 'postgres://127.0.0.1/unused' });
  onTestFinished(() => channel.close());
  await expect(collect(channel.unread(span))).rejects.toThrow(message);
});

test.each(['fresh', 'stale', 'missing'])(
  'reads many people and a large inbox once, holding nothing open, with %s statistics',
  async (statistics) => {
    const { database, channel, insert } = await open();
    await database.query('ALTER TABLE tb_notification SET (autovacuum_enabled = off)');
    await insert(3000, { recipient_id: "'old' || n % 100", created_at: "'2019-01-01Z'" });
    if (statistics === 'stale') await database.query('ANALYZE tb_notification');
    await insert(9000, { recipient_id: 'n % 3000' });
    // Pages end among rows of one time, and among times that differ by microseconds.
    await insert(15_000, {
      recipient_id: "'2-large'",
      created_at: "timestamptz '2020-01-02 12:00Z' + n / 700 * interval '1 microsecond'",
    });
    if (statistics === 'fresh') await database.query('ANALYZE tb_notification');

    const sessions = "pg_stat_activity WHERE datname = current_database() AND application_name = 'belfry'";
    const counts = [];
    for await (const { recipient_id, count, items, older } of channel.unread(DAY)) {
      counts.push(count);
      if (recipient_id !== '2-large') continue;
      expect(await database.query(`SELECT state, backend_xmin FROM ${sessions}`)).toEqual([
        { state: 'idle', backend_xmin: null },
      ]);
      expect(items).toHaveLength(1000);
      const titles = [...items, ...(await collect(older()))].map((item) => Number(item.title));
      expect(titles).toEqual(Array.from({ length: 15_000 }, (_, i) => 15_000 - i));
    }
    expect(counts.toSorted((a, b) => a - b)).toEqual([...Array(3000).fill(3), 15_000]);

    // A session reports what it has read before it ends.
    await channel.close();
    await expect.poll(() => database.query(`SELECT FROM ${sessions}`)).toEqual([]);
    const [{ read }] = await database.query(`
      SELECT (seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = t.relid))::int AS read
      FROM pg_stat_user_tables t WHERE relname = 'tb_notification'`);
    // Once to find the people, or to count a large inbox, and once for the items.
    expect(read).toBeGreaterThan(24_000);
    expect(read).toBeLessThan(2.2 * 27_000);
  },
);
