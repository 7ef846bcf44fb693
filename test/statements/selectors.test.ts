// The files of erasures, withdrawals and resolutions hold each statement, whole. After a change, run this with --update.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { statementsOf, toSelectorsJson } from '../../services/notification-writer/sql/select.js';
import { ACTIONS } from '../../shared/catalog/selector.js';
import { queryWithSettings } from '../../shared/postgres/client/transaction-settings.js';
import { createDatabase, type TestDatabase } from '../support/database.js';

// Tenant "big" has most rows, and tenants 0 to 99 have 50 each. Every tenant has the same 10 targets. An event has 5
// rows and a person 50, but the event "wide" has 5,000, all for one target.
const SEED = `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_id, tenant)
  SELECT 'e' || n / 5, 'account', n % 400, 'system', 'a.b', 'info', '', '', 'ticket', (n / 5 % 10)::text,
    CASE WHEN n < 5000 THEN (n / 50)::text ELSE 'big' END
  FROM generate_series(0, 19999) AS n
  UNION ALL SELECT 'wide', 'account', n + 1000, 'system', 'a.b', 'info', '', '', 'page', 'wide', NULL
  FROM generate_series(0, 4999) AS n
  UNION ALL SELECT 'lone', 'account', 1, 'system', 'a.b', 'info', '', '', 'page', 'lone', NULL;
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, recipients, published_at, published_seq)
  SELECT event_id, gen_random_uuid(), 'a.b', 'delivered', 1, count(*), '2020-01-01', 1 FROM tb_notification GROUP BY event_id;
  INSERT INTO tb_withdrawal (subject, tenant, recipient_kind, recipient_id, published_at, published_seq)
  SELECT 'tenant big' || chr(127) || n, 'big', 'account', n, '2020-01-01', n FROM generate_series(1, 5000) AS n;
  ANALYZE`;

const ENTRIES_READ = `
  SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int AS entries FROM pg_class WHERE relnamespace = 'public'::regnamespace`;

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
  await database.query(SEED);
});
afterAll(() => database?.drop());

function jsonOf(action, selectors) {
  const attempt = (n) => ({
    message: { event_id: `s${n}`, digest: '0'.repeat(32), type: 'notification.withdrawn' },
    number: 1,
    published: { at: Date.UTC(2027, 0), seq: n },
  });
  return toSelectorsJson(selectors.map((selector, n) => ({ attempt: attempt(n), action, selector })));
}

/** Does some work and rolls it back. It gives its result, and how many rows of tables and entries of indexes it read. */
async function measure(work) {
  const session = await database.pool.connect();
  try {
    await session.query('BEGIN; SET LOCAL jit = off');
    const entries = async () => (await session.query(ENTRIES_READ)).rows[0].entries;
    const before = await entries();
    const result = await work(session);
    return { result, read: (await entries()) - before };
  } finally {
    await session.query('ROLLBACK');
    session.release();
  }
}

const select = (action, selectors) =>
  measure(async (session) => {
    for (const statement of Object.values(statementsOf(action))) {
      await queryWithSettings(session, { ...statement, values: [jsonOf(action, selectors)] }, 60_000);
    }
    const counted =
      "SELECT sum(coalesce(detail -> 'rows', detail -> 'notifications')::int)::int AS rows FROM tb_audit_event";
    return (await session.query(counted)).rows[0].rows;
  });

const person = (recipient_id) => ({ recipient_kind: 'account', recipient_id });

test.each(ACTIONS)('%s.sql has the statements that are sent, and runs as it is', async (action) => {
  const value = jsonOf(action, [{ tenant: '7', ...(action !== 'erasure' && person('350')) }]);
  const statements = Object.entries(statementsOf(action)).map(
    ([name, { text }]) => `PREPARE ${name} AS\n${text};\n\nEXECUTE ${name}('${value}');\nDEALLOCATE ${name};\n`,
  );
  const script = `BEGIN;\nSET LOCAL enable_seqscan = off;\nSET LOCAL enable_bitmapscan = off;\n\n${statements.join('\n')}ROLLBACK;\n`;
  await expect(script).toMatchFileSnapshot(`${action}.sql`);
  expect((await database.pool.query(script)).at(-3).rows).toEqual([{ delivered: [0] }]);
});

test.each([
  ['withdrawal', { event_id: 'e7' }, 5],
  ['withdrawal', { event_id: 'wide', ...person('1007') }, 1],
  ['withdrawal', { type: 'a.b', target_id: 'lone' }, 1],
  ['resolution', { type: 'a.b', target_id: 'wide', ...person('1007') }, 1],
  ['resolution', { target_type: 'ticket', target_id: '3', tenant: '0', ...person('15') }, 1],
  ['withdrawal', { tenant: 'big', ...person('7') }, 37],
  ['resolution', { target_type: 'ticket', target_id: '3', tenant: '7' }, 5],
  ['erasure', { tenant: '7' }, 50],
  ['erasure', person('7'), 50],
])('the %s of %j reads little but its own rows', async (action, selector, rows) => {
  const { result, read } = await select(action, [selector]);
  expect(result).toBe(rows);
  expect(read).toBeLessThan(300);
});

test('500 withdrawals of one target read its rows as often as one does', async () => {
  const selector = { type: 'a.b', target_id: 'wide' };
  const { result, read } = await select('withdrawal', Array(500).fill(selector));
  expect(result).toBe(5000);
  // Its entry in the target's index, its outcome, and its entry in the primary key.
  expect(read).toBeLessThan(5000 * 4);
});

test('a write reads none of the selectors that are older than its events', async () => {
  const lookUp = (earliest) =>
    measure(async (session) => {
      const found =
        "SELECT jsonb_array_length(belfry_selectors('{tenant big,event e1}', $1) -> 'tenant big') AS length";
      return (await session.query(found, [earliest])).rows[0].length;
    });
  expect(await lookUp('2019-01-01')).toMatchObject({ result: 5000 });
  const { result, read } = await lookUp('2021-01-01');
  expect(result).toBeNull();
  expect(read).toBeLessThan(10);
});
