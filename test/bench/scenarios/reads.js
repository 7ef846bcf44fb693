import assert from 'node:assert/strict';
import { connect } from '@nats-io/transport-node';
import { answerAccess } from '../../../dist/shared/producer/index.js';
import { each, median } from '../lab/report.js';
import { CONNECTIONS, callers, fromEveryone, startApi, startBaseline } from '../read/api.js';
import { compare, seededDatabase, startVersions } from '../read/compare.js';
import { seeded } from '../read/seed.js';
import { COUNT, checkSample, listOf, SUMMARY, THREADED } from '../read/truth.js';

/** More than one run of any contender marks. */
const MARKS_PER_SECOND = 30_000;
/** The least that a route's rate must be, against that of the checkout given as `--baseline`. */
const OF_PREVIOUS = 0.85;

async function startServers(lab, databaseOf) {
  const servers = await startVersions(lab, databaseOf);
  if (!lab.options.peers) return { servers };
  const { baseline, ceiling } = await startBaseline(lab, servers.Belfry.database);
  return { servers: { ...servers, baseline }, ceiling };
}

async function loadRoute(lab, server, route, options) {
  const result = await server.load(fromEveryone(lab, route.path), options);
  await checkSample(server, server.database, route, callers(lab));
  return result;
}

const readScenario = (route, ofBaseline) => async (lab, table) => {
  const { servers, ceiling } = await startServers(lab, seededDatabase);
  if (ceiling && route === COUNT) servers.ceiling = ceiling;
  const measure = (server, options) =>
    server === ceiling ? server.load(fromEveryone(lab, ''), options) : loadRoute(lab, server, route, options);
  await compare(lab, table, servers, measure, { baseline: ofBaseline, previous: OF_PREVIOUS });
};

export const count = readScenario(COUNT, 6);
export const summary = readScenario(SUMMARY, 6);
export const list = readScenario(listOf(), 4);

export async function threaded(lab, table) {
  const api = await startApi(lab, await seededDatabase(lab));
  const measures = {
    plain: () => loadRoute(lab, api, listOf()),
    threaded: () => loadRoute(lab, api, THREADED),
  };
  for (const warmUp of Object.values(measures)) await warmUp();
  const results = await lab.interleave(measures);
  const [plain, byThread] = [each(results.plain, 'rate'), each(results.threaded, 'rate')];
  table.row('the plain list', plain, 'requests/s');
  table.row('threaded=true', byThread, 'requests/s', { ratio: median(byThread) / median(plain), atLeast: 0.5 });
}

export async function markRead(lab, table) {
  const unreadIn = new Map();
  async function copyOfSeeded(version) {
    const database = await version.database(await seeded(version));
    const unread = await database.query(
      'SELECT id, recipient_id FROM tb_notification WHERE NOT is_read AND recipient_id = ANY ($1) ORDER BY hashint8(id)',
      [callers(lab)],
    );
    unreadIn.set(database, unread);
    return database;
  }

  async function measure({ load, database }, { seconds = lab.size.seconds } = {}) {
    const unread = unreadIn.get(database);
    const rows = unread.slice(0, MARKS_PER_SECOND * seconds);
    const requests = rows.map(({ id, recipient_id }) => ({
      method: 'PUT',
      account: recipient_id,
      path: `/${id}/read`,
    }));
    const result = await load(requests, { seconds });
    // When wrk stops, each connection has a request that it does not count; and it skips the first of the file.
    const sent = unread.splice(0, result.requests + CONNECTIONS + 1).map((row) => row.id);
    assert.ok(sent.length < rows.length, 'The unread rows ran out: lower --seconds or --runs.');
    const changed = await database.value('SELECT count(*)::int FROM tb_notification WHERE id = ANY ($1) AND is_read', [
      sent,
    ]);
    assert.ok(changed >= result.requests, `${result.requests} requests marked only ${changed} rows`);
    return result;
  }
  const { servers } = await startServers(lab, copyOfSeeded);
  await compare(lab, table, servers, measure, { baseline: 2, previous: OF_PREVIOUS });
}

export async function target(lab, table) {
  const database = await seededDatabase(lab);
  const api = await startApi(lab, database);
  const owner = await connect({ servers: api.nats.url });
  lab.defer(() => owner.close());
  answerAccess(owner, 'refund_detail', () => true);
  await owner.flush();
  const rows = await database.query(
    `SELECT account, '/' || id || '/target' AS path, ref_id FROM unnest($1::text[]) AS account, LATERAL (
       SELECT * FROM tb_notification WHERE recipient_kind = 'account' AND recipient_id = account AND category = 'approval' LIMIT 1
     ) AS one`,
    [callers(lab)],
  );
  await compare(lab, table, { Belfry: api }, async (server, options) => {
    const result = await server.load(rows, options);
    for (const row of rows.slice(0, 8)) assert.equal((await server.call(row)).target_id, row.ref_id);
    return result;
  });
  table.note("The resource's owner is the harness, which always says yes.");
}

export async function filters(lab, table) {
  const api = await startApi(lab, await seededDatabase(lab));
  await loadRoute(lab, api, listOf(), { seconds: 2 });
  const queries = [
    {},
    { category: 'expiry' },
    { is_read: false },
    { is_read: true },
    { type: 'refund.approved' },
    { severity: 'error' },
    { page: 5 },
  ];
  for (const route of queries.map(listOf)) {
    const runs = await lab.repeat(() => loadRoute(lab, api, route, { seconds: 1 }));
    table.row(route.path || 'no filter', each(runs, 'rate'), 'requests/s');
  }
}
