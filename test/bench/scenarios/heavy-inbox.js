import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { each, figure, median } from '../lab/report.js';
import { timed } from '../lab/usage.js';
import { fromEveryone, startApi } from '../read/api.js';
import { HEAVY, seeded } from '../read/seed.js';
import { COUNT, listOf } from '../read/truth.js';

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

async function pollEachSecond(api, seconds) {
  for (let second = 0; second < seconds; second++) {
    await pause(300);
    await Promise.all([pause(700), ...Object.values(POLLED).map(({ path }) => api.call({ account: HEAVY, path }))]);
  }
}

async function measureOnce(lab, template) {
  const database = await lab.database(template);
  const api = await startApi(lab, database);
  const others = fromEveryone(lab, COUNT.path);
  const result = {};
  const timePolled = async (when) => {
    for (const [name, route] of Object.entries(POLLED)) result[`${name} ${when}`] = await latency(api, database, route);
  };
  // The worst case: every page has been written to since the last vacuum, so no count comes from an index alone.
  await database.query("CREATE EXTENSION pg_visibility; SELECT pg_truncate_visibility_map('tb_notification')");
  await api.load(others, { seconds: 2 });
  await timePolled('before');
  result.quiet = (await api.load(others, READERS)).p99;
  result.polled = (await Promise.all([api.load(others, READERS), pollEachSecond(api, lab.size.seconds)]))[0].p99;
  await database.query('VACUUM tb_notification');
  await timePolled('after');
  const { count } = await api.call({ account: HEAVY, path: COUNT.path });
  result.readAll = await timed(async () =>
    assert.equal((await api.call({ account: HEAVY, method: 'PUT', path: '/read-all' })).updated_count, count),
  );
  await COUNT.check(database, HEAVY, { count: 0 });
  return result;
}

export async function heavyInbox(lab, table) {
  const template = await seeded(lab);
  const runs = await lab.repeat(() => measureOnce(lab, template));
  for (const [when, atMost] of Object.entries({ after: 30, before: 250 })) {
    for (const name of Object.keys(POLLED))
      table.row(`${name}, ${when} a vacuum`, each(runs, `${name} ${when}`), 'ms', { atMost });
  }
  table.row('read-all', each(runs, 'readAll'), 'ms', { atMost: 6000 });
  const [quiet, polled] = [each(runs, 'quiet'), each(runs, 'polled')];
  table.row("others' p99", quiet, 'ms');
  table.row("others' p99 while it polls", polled, 'ms', { ratio: median(polled) / median(quiet), atMost: 2 });
  table.note(
    `${figure(lab.size.heavy)} unread among ${figure(lab.size.rows)}. Before the vacuum, no page is all-visible.`,
  );
  table.note(
    `The others count on ${READERS.connections} connections, before the vacuum; it asks for its count and first page.`,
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
