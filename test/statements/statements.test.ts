// The files beside this one hold each assembled statement, whole. After a change, run this file with --update.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { toParameters } from '../../services/notification-writer/sql/notification-parameters.js';
import { WRITE_NOTIFICATIONS } from '../../services/notification-writer/sql/write-notifications.js';
import { countUnread, countUnreadBy } from '../../services/query-api/inbox/sql/count-unread.js';
import { LIST_BY_INDEX } from '../../services/query-api/inbox/sql/list-by-index.js';
import { LIST_BY_ROWS, LIST_THREADS } from '../../services/query-api/inbox/sql/list-by-rows.js';
import { MARK_ALL } from '../../services/query-api/inbox/sql/mark-all.js';
import { FIND_REFERENCE, MARK_ONE } from '../../services/query-api/inbox/sql/single-row.js';
import { INDEXED_FILTERS } from '../../shared/contract/http-filters.js';
import { waitingForLocks } from '../api/inbox.js';
import { createDatabase, type TestDatabase } from '../support/database.js';

const PAGE = `ARRAY['{"threaded": true, "size": 20, "skip": 0, "after_at": "infinity", "after_id": 0}'::json]`;

const EVENT = {
  attempt: {
    message: { event_id: 'e1', digest: '0'.repeat(32), type: 'a.b' },
    number: 1,
    published: { at: 0, seq: 1 },
  },
  draft: { category: 'sync', severity: 'info' },
  text: { title: 'Title', body: 'Body' },
  recipients: { listed: [{ kind: 'account', id: '7' }], skipped: [], emptyRoles: [], emptyGroups: [] },
};

/** Each file's statement, and values to try it with. */
const STATEMENTS = {
  'write-notifications': [WRITE_NOTIFICATIONS, `'${toParameters([EVENT]).join("', '")}'`],
  'count-unread': [countUnread(), `'account', NULL, '{7,8}', NULL, 2000`],
  'count-unread-by-category': [countUnreadBy('category'), `'account', NULL, '{7,8}', NULL, 2000`],
  'count-unread-by-tenant': [countUnreadBy('tenant'), `'account', NULL, '{7,8}', NULL, 2000`],
  'list-by-index': [LIST_BY_INDEX.all, `'account', NULL, '{7}', NULL, 2000, ${PAGE}`],
  'list-threads': [LIST_THREADS.all, `'account', NULL, '{7}', NULL, 2000, ${PAGE}`],
  'list-by-rows': [LIST_BY_ROWS.all, `'account', NULL, '{7}', NULL, 2000, ${PAGE}`],
  'find-reference': [FIND_REFERENCE, `'account', NULL, '{7,8}', NULL, '{1001,1002}'`],
  'mark-read': [MARK_ONE.read, `'account', NULL, '{7,8}', NULL, '{1001,1002}'`],
  'read-all': [MARK_ALL['read-all'].mark, `'account', NULL, '7', NULL, '{"category": ["sync"]}', '{}'`],
  'undo-read-all': [MARK_ALL['read-all'].undo, `'account', NULL, '7', NULL, '2027-01-02T03:04:05.678901Z'`],
};

const FIXED_PLAN = 'SET LOCAL plan_cache_mode = force_generic_plan;\nSET LOCAL enable_seqscan = off;\n';

/** It is rolled back, so that pasting it changes nothing. */
function script([statement, values], execute = 'EXECUTE') {
  const settings = statement.fixedPlan ? FIXED_PLAN : '';
  return `PREPARE q AS\n${statement.text ?? statement};\n\nBEGIN;\n${settings}${execute} q(${values});\nROLLBACK;\nDEALLOCATE q;\n`;
}

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
  await database.query(`
    INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, is_read)
    SELECT n, 'account', n % 100, CASE WHEN n <= 3000 THEN 'sync' ELSE 'system' END, 'a.b',
      CASE WHEN n % 1000 < 100 THEN 'error' ELSE 'info' END, 'Title', repeat('Body', 50), n > 5000
    FROM generate_series(1, 10000) n`);
  await database.query('VACUUM ANALYZE tb_notification');
});
afterAll(() => database?.drop());

const run = async (statement, execute?) => (await database.pool.query(script(statement, execute))).at(-3).rows;

/** How the statement reads tb_notification. */
async function scansOf(statement) {
  const plan = (await run(statement, 'EXPLAIN EXECUTE')).map((row) => row['QUERY PLAN']).join('\n');
  return [...new Set(plan.match(/(?<=-> {2}).*(?= on tb_notification)/g))].sort();
}

test.each(Object.keys(STATEMENTS))('%s.sql is the statement that is sent, and runs as it is', async (name) => {
  await expect(script(STATEMENTS[name])).toMatchFileSnapshot(`${name}.sql`);
  expect(await run(STATEMENTS[name])).not.toEqual([]);
});

test('a mark is tried again if its row changed between its snapshot and its lock', async () => {
  const release = await database.hold('SELECT pg_advisory_xact_lock(1)');
  const values = `'account', NULL, '{7}', NULL, '{107}'`;
  const waitsForItsInput = MARK_ONE.archive.text.replace('AS ids', 'AS ids, pg_advisory_xact_lock(1)');
  const marking = run([{ ...MARK_ONE.archive, text: waitsForItsInput }, values]);
  await expect.poll(() => waitingForLocks(database)).toHaveLength(1);
  await database.query("UPDATE tb_notification SET title = 'Changed' WHERE id = 107");
  release();
  expect(await marking).toEqual([{ locked: true }]);
  expect(await run([MARK_ONE.archive, values])).toEqual([{ locked: false }]);
});

test.each(['NULL', "'{sync}'"])('read-all for the categories %s reads no row that is read', async (visible) => {
  const values = `'account', ${visible}, '7', NULL, '{}', '{}'`;
  const plan = JSON.stringify(await run([MARK_ALL['read-all'].mark, values], 'EXPLAIN EXECUTE'));
  expect(plan.match(/ix_notification_\w+/g)).toEqual(['ix_notification_unread']);
});

describe('the indexes hold all that these read', () => {
  const UNREAD = 'Index Only Scan using ix_notification_unread';

  test.each(['count-unread', 'count-unread-by-category', 'count-unread-by-tenant'])('%s', async (name) => {
    expect(await scansOf(STATEMENTS[name])).toEqual([UNREAD]);
  });

  test('a count with every filter that is said to be indexed', async () => {
    const values = `'account', NULL, '{7}', '{acme}', 2000, ARRAY['{}'::json]`;
    expect(await scansOf([countUnread(INDEXED_FILTERS), values])).toEqual([UNREAD]);
  });

  test.each([
    ['list-by-index', LIST_BY_INDEX],
    ['list-threads', LIST_THREADS],
  ])("%s, but for the page's own rows", async (name, { all, unread }) => {
    const [, values] = STATEMENTS[name];
    const ITEMS = 'Index Scan using tb_notification_pkey';
    expect(await scansOf([all, values])).toEqual(['Index Only Scan using ix_notification_category', ITEMS]);
    expect(await scansOf([unread, values])).toEqual([UNREAD, ITEMS]);
  });
});
