import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MAX_BATCHED_ROWS, MAX_LARGE_ROWS } from '../../services/query-api/inbox/inbox-reader.js';
import { FILTER_NAMES } from '../../shared/contract/http-filters.js';
import { createDatabase } from '../support/database.js';
import { runCli } from '../support/processes.js';
import { startStack } from '../support/stack.js';
import { signIn, times, useApi } from './inbox.js';
import {
  anyFilters,
  anyRows,
  BULK_MARKS,
  countsBy,
  idsOf,
  MODELLED_FILTERS,
  passing,
  receiveAll,
  states,
  storedStates,
  unread,
} from './model.js';

const api = useApi();

test('the list, the counts, read-all, archive-all and their undos agree with one model, for any filters', async () => {
  expect(MODELLED_FILTERS).toEqual(FILTER_NAMES);
  const families = fc.constantFrom('admin', 'admin', 'customer');
  const property = fc.asyncProperty(
    anyRows,
    anyFilters,
    families,
    fc.boolean(),
    async (given, filters, family, inBody) => {
      const user = await api.signIn(family);
      const { rows, sent, query } = await receiveAll(user, given, filters);
      const visible = rows.filter((row) => family === 'admin' || row.category === 'approval');
      const listed = passing(visible, filters);
      const data = async (path) => (await user.get(path)).data;

      const counts = {
        unread: unread(listed).length,
        unread_count: unread(passing(visible, filters.tenant ? { tenant: filters.tenant } : {})).length,
      };
      const page = await data(`?${query}&page_size=50`);
      expect({ ...page, items: idsOf(page.items) }).toMatchObject({
        items: idsOf(listed),
        total: listed.length,
        ...counts,
      });
      const heads = listed.filter((row) => !row.thread || row === listed.find(({ thread }) => thread === row.thread));
      const threads = await data(`?${query}&page_size=50&threaded=true`);
      expect({ ...threads, items: idsOf(threads.items) }).toMatchObject({
        items: idsOf(heads),
        total: heads.length,
        ...counts,
      });
      expect((await data(`/unread-count?${query}`)).count).toBe(counts.unread);
      for (const by of ['tenant', 'type', ...(filters.ref_type ? ['ref_id'] : [])])
        expect(await data(`/unread-counts?${query}&by=${by}`)).toEqual(countsBy(by, listed, filters));
      if (family === 'admin') {
        const byCategory = Object.fromEntries(countsBy('category', listed).map(({ key, count }) => [key, count]));
        expect(await data(`/unread-summary?${query}`)).toMatchObject({ total: counts.unread, ...byCategory });
      }

      for (const [route, { marks, change }] of Object.entries(BULK_MARKS)) {
        const marked = marks(listed);
        const request = inBody ? user.put(`/${route}`, { body: JSON.stringify(sent) }) : user.put(`/${route}?${query}`);
        const { updated_count, undo } = (await request).data;
        expect(updated_count).toBe(marked.length);
        expect(await storedStates(api.stack.database, user)).toEqual(states(rows, marked, change));
        if (undo) await user.put(`/undo-${route}`, { body: JSON.stringify({ undo }) });
        expect(await storedStates(api.stack.database, user)).toEqual(states(rows));
      }
    },
  );
  await fc.assert(property, { seed: 20270102, numRuns: 120 });
});

test.each([MAX_BATCHED_ROWS + 1, MAX_LARGE_ROWS + 1])('filters are exact among %i other rows', async (size) => {
  const user = await api.signIn();
  const [id] = await user.receive({ title: 'Card 8986', tenant: 'a', thread: 1 }, ...times(size, { tenant: 'b' }));
  for (const query of ['q=8986', 'tenant=a']) {
    expect([await user.ids(`?${query}`), await user.ids(`?${query}&threaded=true`)]).toEqual([[id], [id]]);
    expect((await user.get(`/unread-count?${query}`)).data.count).toBe(1);
  }
  expect((await user.get('/unread-counts?by=tenant')).data).toEqual([
    { key: 'b', count: size },
    { key: 'a', count: 1 },
  ]);
});

test('unread-counts gives the 100 largest', async () => {
  const user = await api.signIn();
  const card = (n) => ({ ref_type: 'card', ref_id: String(n) });
  await user.receive(...times(120).map((_, n) => card(n + 1)), card(99), card(99), card(98));
  const { data } = await user.get('/unread-counts?by=ref_id&ref_type=card');
  expect(data).toHaveLength(100);
  expect(data.slice(0, 3)).toMatchObject([{ key: '99', count: 3 }, { key: '98', count: 2 }, { count: 1 }]);
});

test('a target that has an id and a key is counted under the one that was asked for', async () => {
  const user = await api.signIn();
  await user.receive({ ref_type: 'card', ref_id: '5', ref_key: 'k' });
  for (const [asked, key] of Object.entries({ '': '5', 5: '5', k: 'k', '5,k': '5' }))
    expect((await user.get(`/unread-counts?by=ref_id&ref_type=card&ref_id=${asked}`)).data).toEqual([
      { key, count: 1 },
    ]);
});

test('an item has a tenant and details only if its row does', async () => {
  const user = await api.signIn();
  const details = { agent: 'A "quoted" 名', tenant: 'x', n: 1.5, ok: true };
  await user.receive({}, { tenant: 'a"b', details });
  for (const query of ['', '?severity=info']) {
    const [withBoth, plain] = (await user.get(query)).data.items;
    expect(withBoth).toMatchObject({ tenant: 'a"b', details });
    expect([Object.keys(withBoth).length, Object.keys(plain).length]).toEqual([14, 12]);
  }
});

const ids = (count) => times(count).map((_, n) => n + 1);

test.each([
  ['ref_id=5', 'ref_id needs ref_type'],
  ['ref_type=&ref_id=5', 'ref_id needs ref_type'],
  [`ref_type=card&ref_id=${ids(101)}`, 'up to 100'],
  ['ref_type=card&ref_id=,', 'ref_id'],
  ['ref_type=a%00', 'ref_type'],
  ['tenant=0', 'tenant'],
  ['tenant=a%00', 'tenant'],
  ['tenant=a&tenant=b', 'tenant'],
  ['q=a%00', 'q must'],
  [`q=${'a'.repeat(101)}`, 'up to 100'],
  ['archived=all', 'archived'],
])('every route refuses %s', async (query, named) => {
  const user = await api.signIn();
  const answers = await Promise.all([
    ...['?', '/unread-count?', '/unread-summary?', '/unread-counts?by=type&'].map((path) => user.get(path + query)),
    ...Object.keys(BULK_MARKS).map((route) => user.put(`/${route}?${query}`)),
  ]);
  expect(answers).toMatchObject(times(6, { code: 40001, msg: expect.stringContaining(named) }));
});

test.each(['', 'by=category', 'by=ref_id'])('unread-counts refuses ?%s', async (query) => {
  expect(await (await api.signIn()).get(`/unread-counts?${query}`)).toMatchObject({
    code: 40001,
    msg: expect.stringMatching(/^by/),
  });
});

test('filters at their limits are taken, and ref_id and ref_type may come in different places', async () => {
  const user = await api.signIn();
  const [id] = await user.receive({ ref_type: 'card', ref_id: '100', title: '𠮷'.repeat(100), tenant: '7' }, {});
  expect(await user.ids(`?ref_type=card&ref_id=${ids(100)}&q=${'𠮷'.repeat(100)}`)).toEqual([id]);
  const body = JSON.stringify({ ref_id: [100], tenant: 7 });
  expect((await user.put('/read-all?ref_type=card', { body })).data.updated_count).toBe(1);
});

test.each(['ref_id', 'tenant', 'q'])('an empty %s is no filter for reading, and marks nothing', async (name) => {
  const user = await api.signIn();
  await user.receive({ ref_type: 'card' });
  const inBodies = ['', ' ', null, [], ['']].map((value) => ['', JSON.stringify({ [name]: value })]);
  for (const route of Object.keys(BULK_MARKS)) {
    for (const [query, body] of [[`&${name}=`], [`&${name}`], [`&${name}=+`], ...inBodies]) {
      const answer = await user.put(`/${route}?ref_type=card${query}`, { body });
      expect(answer).toMatchObject({ code: 40001, msg: expect.stringContaining(`${name} must not be empty`) });
    }
  }
  expect((await user.get(`/unread-count?${name}=`)).data.count).toBe(1);
});

test('in a body, a flag may be the number 0 or 1', async () => {
  const user = await api.signIn();
  await user.receive({});
  const archive = async (is_read) => (await user.put('/archive-all', { body: JSON.stringify({ is_read }) })).data;
  expect([await archive(1), await archive(0)]).toMatchObject([{ updated_count: 0 }, { updated_count: 1 }]);
});

test('an as_of or an undo that was given to somebody else marks nothing', async () => {
  const user = await api.signIn();
  const others = [await api.signIn(), await api.signIn('customer', user.id)];
  for (const one of [user, ...others]) await one.receive({});
  const { as_of } = (await user.get()).data;
  for (const [route, column] of [
    ['read-all', 'read_at'],
    ['archive-all', 'archived_at'],
  ]) {
    for (const other of others) {
      expect((await other.put(`/${route}?as_of=${as_of}`)).data).toEqual({ updated_count: 0, undo: null });
      expect((await other.get(`?as_of=${as_of}`)).data.unread).toBe(0);
    }
    const { undo } = (await user.put(`/${route}?as_of=${as_of}`)).data;
    for (const other of others) {
      // It was marked in the same microsecond.
      const [id] = await other.receive({ is_read: true });
      await api.stack.database.query(
        `UPDATE tb_notification SET ${column} = (SELECT ${column} FROM tb_notification WHERE recipient_id = $2 ORDER BY id LIMIT 1) WHERE id = $1`,
        [id, user.id],
      );
      expect((await other.put(`/undo-${route}`, { body: JSON.stringify({ undo }) })).data.updated_count).toBe(0);
    }
  }
});

describe('a search', () => {
  const TEXTS = {
    latin: ['Échec du paiement', 'Hauptstraße 5'],
    cyrillic: ['ОШИБКА карты', ''],
    greek: ['ΟΔΌΣ', 'λογαριασμός, 1 Μαΐου, τῶι'],
    turkish: ['İstanbul', 'ILIK'],
    decomposed: ['Re\u0301sume\u0301.pdf', ''],
    chinese: ['卡片同步失败', 'ＩＣＣＩＤ 𐐔'],
    signs: ['100% (a_b)', 'C:\\dir [x]+ ***=y'],
    plain: ['1000 axb', 'C:dir xx'],
  };
  const FINDS = [
    ['éCHEC PAIEMENT', 'latin'],
    ['HAUPTSTRASSE échec', 'latin'],
    ['straße', 'latin'],
    ['ошибка\u3000КАРТЫ', 'cyrillic'],
    ['οδός', 'greek'],
    ['ΛΟΓΑΡΙΑΣ', 'greek'],
    ['Μαΐου', 'greek'],
    ['τῶι', 'greek'],
    ['RÉSUMÉ.pdf', 'decomposed'],
    ['e\u0301chec', 'latin'],
    ...['ﬃ', 'ᾷ', 'ǻ', '각'].map((letter) => [letter.repeat(100)]),
    ['istanbul ılık', 'turkish'],
    ['İSTANBUL', 'turkish'],
    ['同步 ｉｃｃｉｄ 𐐼', 'chinese'],
    ...['0%', 'a_b', '\\', ':\\d', '(A', '[X]+', '***='].map((q) => [q, 'signs']),
    ['a.b'],
    ['echec'],
    ['échec карты'],
    ['paiementhaupt'],
  ];

  async function stackIn(encoding) {
    if (encoding === 'UTF8') return api.stack;
    const database = await createDatabase({ migrated: false, encoding });
    onTestFinished(() => database.drop());
    const env = { DATABASE_URL: database.url };
    await runCli(['migrate'], { env });
    const stack = await startStack({ env, nats: api.stack.nats, services: ['query-api'] });
    onTestFinished(() => stack.stop());
    return { ...stack, database };
  }

  test.each(['UTF8', 'SQL_ASCII'])(
    'ignores letter case and takes signs as text, in %s with the C locale',
    async (encoding) => {
      const stack = await stackIn(encoding);
      expect(await stack.database.query("SELECT lower('É'), getdatabaseencoding() AS encoding")).toEqual([
        { lower: 'É', encoding },
      ]);
      const user = await signIn(stack);
      await user.receive(...Object.entries(TEXTS).map(([type, [title, body]]) => ({ type, title, body })));
      for (const [q, ...found] of FINDS) {
        const { items } = (await user.get(`?${new URLSearchParams({ q })}`)).data;
        expect(
          items.map((item) => item.type),
          q,
        ).toEqual(found);
      }
    },
  );
});
