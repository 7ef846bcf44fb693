import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { each, figure, median } from '../lab/report.js';
import { timed } from '../lab/usage.js';
import { fromEveryone, startApi } from '../read/api.js';
import { seededDatabase, startVersions } from '../read/compare.js';
import { HEAVY, seeded } from '../read/seed.js';
import { COUNT, listOf, searchFor, THREADED } from '../read/truth.js';

const READERS = { connections: 16 };
const POLLED = { count: COUNT, 'first page': listOf() };

/** The median milliseconds of the heavy account's request, after one whose answer is checked. */
async function latency(api, database, { path, check }) {
  const request = { account: HEAVY, path };
  await check(database, HEAVY, await api.call(request));
  const times = [];
  while (times.length < 3) times.push(await timed(() => api.call(request)));
  return median(times);
}

async function pollEachSecond(api, routes, seconds) {
  for (let second = 0; second < seconds; second++) {
    await pause(300);
    await Promise.all([pause(700), ...routes.map(({ path }) => api.call({ account: HEAVY, path }))]);
  }
}

/** The p99 of everyone else's counts, while the heavy account asks for these routes each second. */
async function othersP99(lab, api, routes) {
  const others = api.load(fromEveryone(lab, COUNT.path), READERS);
  const [{ p99 }] = await Promise.all([others, pollEachSecond(api, routes, lab.size.seconds)]);
  return p99;
}

async function timeReadAllAndUndo(api, database) {
  const { count } = await api.call({ account: HEAVY, path: COUNT.path });
  async function timePut(path, body, unreadAfterwards) {
    let data;
    const ms = await timed(async () => {
      data = await api.call({ account: HEAVY, method: 'PUT', path, body });
    });
    assert.equal(data.updated_count, count);
    await COUNT.check(database, HEAVY, { count: unreadAfterwards });
    return { ms, undo: data.undo };
  }
  const readAll = await timePut('/read-all', undefined, 0);
  const undo = await timePut('/undo-read-all', { undo: readAll.undo }, count);
  return { 'read-all': readAll.ms, undo: undo.ms };
}

async function measureOnce(lab, template) {
  const database = await lab.database(template);
  const api = await startApi(lab, database);
  const others = fromEveryone(lab, COUNT.path);
  const result = {};
  async function timePolled(when) {
    for (const [name, route] of Object.entries(POLLED))
      result[`${name}, ${when}`] = await latency(api, database, route);
  }
  async function measureThreaded(name) {
    result[name] = await latency(api, database, THREADED);
    result[`p99 ${name}`] = await othersP99(lab, api, [COUNT, THREADED]);
  }

  // The worst case: every page has been written to since the last vacuum, so no count comes from an index alone.
  await database.query("CREATE EXTENSION pg_visibility; SELECT pg_truncate_visibility_map('tb_notification')");
  await api.load(others, { seconds: 2 });
  await timePolled('before a vacuum');
  result.quiet = await othersP99(lab, api, []);
  result['p99 first page'] = await othersP99(lab, api, Object.values(POLLED));
  await measureThreaded('first page of 5 threads');
  // This takes every row out of its thread, and moves none. The indexes that held the column go with it.
  const indexes = await database.query(
    "SELECT indexdef FROM pg_indexes WHERE tablename = 'tb_notification' AND indexdef ~ 'thread'",
  );
  await database.query('ALTER TABLE tb_notification DROP thread, ADD thread bigint');
  for (const { indexdef } of indexes) await database.query(indexdef);
  await measureThreaded('threaded first page with no threads');
  await database.query('VACUUM tb_notification');
  await timePolled('after a vacuum');
  return { ...result, ...(await timeReadAllAndUndo(api, database)) };
}

export async function heavyInbox(lab, table) {
  const template = await seeded(lab);
  const runs = await lab.repeat(() => measureOnce(lab, template));
  const timeRow = (name, atMost) => table.row(name, each(runs, name), 'ms', { atMost });
  for (const name of Object.keys(POLLED)) timeRow(`${name}, after a vacuum`, 30);
  for (const name of Object.keys(POLLED)) timeRow(`${name}, before a vacuum`, 250);
  const threaded = ['first page of 5 threads', 'threaded first page with no threads'];
  for (const name of threaded) timeRow(name, 200);
  for (const name of ['read-all', 'undo']) timeRow(name, 6000);

  const quiet = each(runs, 'quiet');
  table.row("others' p99", quiet, 'ms');
  for (const name of ['first page', ...threaded]) {
    const polled = each(runs, `p99 ${name}`);
    table.row(`others' p99 while it polls its ${name}`, polled, 'ms', {
      ratio: median(polled) / median(quiet),
      atMost: 2,
    });
  }
  table.note(
    `${figure(lab.size.heavy)} unread among ${figure(lab.size.rows)}. Before the vacuum, no page is all-visible.`,
  );
  table.note(
    `Threads and p99 are measured before the vacuum. The others count on ${READERS.connections} connections; each second it asks for its count and the page.`,
  );
}

/** Measures each version's server in turn. */
function inTurn(lab, servers, measure) {
  return lab.interleave(Object.fromEntries(Object.entries(servers).map(([name, api]) => [name, () => measure(api)])));
}

export async function heavyThreads(lab, table) {
  const servers = await startVersions(lab, seededDatabase);
  const { Belfry, previous } = await inTurn(lab, servers, (api) => latency(api, api.database, THREADED));
  table.row('Belfry', Belfry, 'ms');
  if (previous) table.row('previous', previous, 'ms', { ratio: median(previous) / median(Belfry), atLeast: 2 });
  table.note(`${figure(lab.size.heavy)} unread in 5 threads, halfway between two vacuums.`);
}

export async function heavySearch(lab, table) {
  const api = await startApi(lab, await seededDatabase(lab));
  const searches = { 'a rare word': searchFor('8986.50'), 'a word in every row': searchFor('退款') };
  for (const [name, route] of Object.entries(searches))
    table.row(name, await lab.repeat(() => latency(api, api.database, route)), 'ms', { atMost: 250 });

  const others = fromEveryone(lab, COUNT.path);
  await api.load(others, { seconds: 2 });
  const { quiet, searching } = await lab.interleave({
    quiet: () => othersP99(lab, api, []),
    searching: () => othersP99(lab, api, [searches['a rare word']]),
  });
  table.row("others' p99", quiet, 'ms');
  const ratio = median(searching) / median(quiet);
  table.row("others' p99 with a search each second", searching, 'ms', { ratio, atMost: 2 });
  table.note(`The inbox has ${figure(lab.size.heavy)} rows. The others count on ${READERS.connections} connections.`);
}

const BUSY = Array.from({ length: 12 }, (_, n) => `busy-${n}`);
const INSERT_UNREAD = `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body)
  SELECT n, 'account', account, 'approval', 'refund.approved', 'info', 'Title', 'Body'
  FROM generate_series(1, $2::int) n, unnest($1::text[]) account`;

export async function busyInboxes(lab, table) {
  const busyRows = lab.size.heavy / 2;
  const servers = await startVersions(lab, async (version) => {
    const database = await version.database();
    await database.query(INSERT_UNREAD, [BUSY, busyRows]);
    await database.query(INSERT_UNREAD, [['modest'], 2100]);
    await database.query('VACUUM ANALYZE tb_notification');
    return database;
  });

  async function medianCount(api) {
    const times = [];
    for (const end = performance.now() + lab.size.seconds * 1000; performance.now() < end; await pause(20)) {
      times.push(await timed(async () => assert.equal((await api.call({ account: 'modest', ...COUNT })).count, 2100)));
    }
    return median(times);
  }
  async function measure(api) {
    const quiet = await medianCount(api);
    let busy = true;
    const askers = BUSY.map(async (account) => {
      while (busy) for (const route of Object.values(POLLED)) await api.call({ account, ...route });
    });
    await pause(500);
    const among = await medianCount(api).finally(() => {
      busy = false;
    });
    await Promise.all(askers);
    return { quiet, among };
  }
  for (const [name, runs] of Object.entries(await inTurn(lab, servers, measure))) {
    table.row(`${name}, alone`, each(runs, 'quiet'), 'ms');
    table.row(`${name}, beside them`, each(runs, 'among'), 'ms', name === 'Belfry' ? { atMost: 50 } : {});
  }
  table.note(`Twelve inboxes of ${figure(busyRows)} unread each ask for their count and first page without a pause.`);
}

export async function deepPages(lab, table) {
  const database = lab.connect(await seeded(lab));
  const api = await startApi(lab, database);
  const time = async (name, route) => table.row(name, await lab.repeat(() => latency(api, database, route)), 'ms');
  const last = Math.floor(lab.size.heavy / 20);
  const queries = [
    {},
    { page: last >> 1 },
    { page: last },
    { category: 'approval' },
    { is_read: false },
    { is_read: true },
    { type: 'refund.approved' },
    { severity: 'error' },
  ];
  for (const route of queries.map(listOf)) await time(route.path || 'first page', route);
  const { next_cursor } = await api.call({ account: HEAVY, path: `?page=${last - 1}` });
  await time(`page ${last} by cursor`, {
    ...listOf({ page: last }),
    path: `?cursor=${encodeURIComponent(next_cursor)}`,
  });
  table.note(`One request at a time, from the account with ${figure(lab.size.heavy)} unread.`);
}
