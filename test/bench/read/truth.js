// What each route must answer, worked out from the table with none of the product's SQL.
import assert from 'node:assert/strict';
import { MAIN_TENANT } from './seed.js';

const SHOWN = "recipient_kind = 'account' AND recipient_id = $1 AND coalesce(expires_at > now(), true)";
const UNREAD = `FROM tb_notification WHERE ${SHOWN} AND NOT is_read`;
const IN_MAIN_TENANT = `coalesce(tenant, '${MAIN_TENANT}') = '${MAIN_TENANT}'`;

/** A route is a `path`, and a `check(database, account, data)` of its answer. */
const countWhere = (condition) => ({
  path: '/unread-count',
  async check(database, account, data) {
    assert.equal(data.count, await database.value(`SELECT count(*)::int ${UNREAD} AND ${condition}`, [account]));
  },
});

export const COUNT = countWhere('true');

export const SUMMARY = {
  path: '/unread-summary',
  async check(database, account, data) {
    const truth = { total: 0, approval: 0, expiry: 0, sync: 0, system: 0 };
    for (const { category } of await database.query(`SELECT category ${UNREAD}`, [account])) {
      truth[category]++;
      truth.total++;
    }
    assert.deepEqual(data, truth);
  },
};

/** One page of the list. Each filter has the name of its column. */
export function listOf({ page = 1, ...filters } = {}) {
  const conditions = Object.entries(filters).map(([column, value]) => `${column} = '${value}'`);
  return listWhere(conditions, { ...filters, ...(page > 1 && { page }) });
}

/** A search for a word that has no letter case. */
export const searchFor = (q) => listWhere([`strpos(title || body, '${q}') > 0`], { q });

/** What a token that is held to the main tenant gets. */
export const IN_TENANT = { count: countWhere(IN_MAIN_TENANT), list: listWhere([IN_MAIN_TENANT], {}) };

/** Counts by a column. With `targets`, only those of these refunds. */
export function countsBy(by, targets) {
  return {
    path: `/unread-counts?by=${by}${targets ? `&ref_type=refund_detail&ref_id=${targets}` : ''}`,
    async check(database, account, data) {
      const counts = await database.query(
        `SELECT ${by} AS key, count(*)::int ${UNREAD} AND ($2::text[] IS NULL OR ref_id = ANY ($2))
         GROUP BY 1 ORDER BY 2 DESC, ${by} COLLATE "C"`,
        [account, targets],
      );
      assert.deepEqual(data, counts);
    },
  };
}

function listWhere(conditions, parameters) {
  const { page = 1 } = parameters;
  const from = `FROM tb_notification WHERE ${[SHOWN, ...conditions].join(' AND ')}`;
  const query = String(new URLSearchParams(parameters));
  return {
    path: query && `?${query}`,
    async check(database, account, data) {
      const items = await database.query(
        `SELECT id, category, title, body, is_read ${from} ORDER BY created_at DESC, id DESC LIMIT 20 OFFSET $2`,
        [account, (page - 1) * 20],
      );
      const answered = data.items.map(({ id, category, title, body, is_read }) => ({
        id,
        category,
        title,
        body,
        is_read,
      }));
      assert.deepEqual(answered, items);
      assert.equal(data.total, await database.value(`SELECT count(*)::int ${from}`, [account]));
    },
  };
}

/** The first threaded page. */
export const THREADED = {
  path: '?threaded=true',
  async check(database, account, data) {
    const rows = await database.query(
      `SELECT id, thread, is_read FROM tb_notification WHERE ${SHOWN} ORDER BY created_at DESC, id DESC`,
      [account],
    );
    const items = new Map();
    for (const { id, thread, is_read } of rows) {
      const key = thread === null ? `row ${id}` : thread;
      if (!items.has(key)) items.set(key, { id, thread: thread === null ? null : { count: 0, unread: 0 } });
      const counts = items.get(key).thread;
      if (counts) Object.assign(counts, { count: counts.count + 1, unread: counts.unread + (is_read ? 0 : 1) });
    }
    const answered = data.items.map(({ id, thread }) => ({
      id,
      thread: thread && { count: thread.count, unread: thread.unread },
    }));
    assert.deepEqual(answered, [...items.values()].slice(0, 20));
    assert.equal(data.total, items.size);
  },
};

/** Asks for several accounts at once, so that answers which share a statement are checked too. */
export async function checkSample(server, database, { path, check }, accounts) {
  const sample = Array.from({ length: 8 }, () => accounts[Math.floor(Math.random() * accounts.length)]);
  await Promise.all(sample.map(async (account) => check(database, account, await server.call({ account, path }))));
}
