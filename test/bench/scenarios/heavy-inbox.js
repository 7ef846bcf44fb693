import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { each, figure, median } from '../lab/report.js';
import { timed } from '../lab/usage.js';
import { fromEveryone, startApi } from '../read/api.js';
import { HEAVY, seeded } from '../read/seed.js';
import { COUNT, listOf, THREADED } from '../read/truth.js';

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
  async function othersP99(routes) {
    const [{ p99 }] = await Promise.all([api.load(others, READERS), pollEachSecond(api, routes, lab.size.seconds)]);
    return p99;
  }
  async function timePolled(when) {
    for (const [name, route] of Object.entries(POLLED))
      result[`${name}, ${when}`] = await latency(api, database, route);
  }
  async function measureThreaded(name) {
    result[name] = await latency(api, database, THREADED);
    result[`p99 ${name}`] = await othersP99([COUNT, THREADED]);
  }

  // The worst case: every page has been written to since the last vacuum, so no count comes from an index alone.
  await database.query("CREATE EXTENSION pg_visibility; SELECT pg_truncate_visibility_map('tb_notification')");
  await api.load(others, { seconds: 2 });
  await timePolled('before a vacuum');
  result.quiet = await othersP99([]);
  result['p99 first page'] = await othersP99(Object.values(POLLED));
  await measureThreaded('first page of 5 threads');
  // This takes every row out of its thread, and moves none.
  await database.query('ALTER TABLE tb_notification DROP thread, ADD thread bigint');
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
