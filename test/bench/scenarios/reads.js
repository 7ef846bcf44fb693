import assert from 'node:assert/strict';
import { connect } from '@nats-io/transport-node';
import { answerAccess } from '../../../dist/shared/producer/index.js';
import { each, figure, median } from '../lab/report.js';
import { CONNECTIONS, callers, fromEveryone, newToken, startApi, startBaseline } from '../read/api.js';
import { seeded } from '../read/seed.js';
import { COUNT, checkSample, listOf, SUMMARY } from '../read/truth.js';

/** More than one run of any contender marks. */
const MARKS_PER_SECOND = 30_000;

async function startServers(lab, database) {
  const Belfry = await startApi(lab, database);
  if (!lab.options.peers) return { servers: { Belfry } };
  const { baseline, ceiling } = await startBaseline(lab, database);
  return { servers: { Belfry, baseline }, ceiling };
}

/** Warms up each server and measures them in turn. `measure(server, options)` gives one result of wrk. */
async function compare(lab, table, servers, measure, must) {
  for (const server of Object.values(servers)) await measure(server, { seconds: lab.size.seconds + 1 });
  const measures = Object.entries(servers).map(([name, server]) => [name, () => measure(server)]);
  const results = Object.entries(await lab.interleave(Object.fromEntries(measures)));
  table.contest(Object.fromEntries(results.map(([name, runs]) => [name, each(runs, 'rate')])), 'requests/s', {
    baseline: must,
  });
  table.note(`p99 in ms: ${results.map(([name, runs]) => `${name} ${figure(median(each(runs, 'p99')))}`).join(', ')}`);
  table.note(`${figure(lab.size.rows)} rows, ${figure(callers(lab).length)} tokens, ${CONNECTIONS} connections.`);
}

async function loadRoute(lab, database, server, route, options) {
  const result = await server.load(fromEveryone(lab, route.path), options);
  await checkSample(server, database, route, callers(lab));
  return result;
}

const readScenario = (route, must) => async (lab, table) => {
  const database = lab.connect(await seeded(lab));
  const { servers, ceiling } = await startServers(lab, database);
  if (ceiling && route === COUNT) servers.ceiling = ceiling;
  const measure = (server, options) =>
    server === ceiling ? server.load(fromEveryone(lab, ''), options) : loadRoute(lab, database, server, route, options);
  await compare(lab, table, servers, measure, must);
};

export const count = readScenario(COUNT, 6);
export const summary = readScenario(SUMMARY, 6);
export const list = readScenario(listOf(), 4);

/** With more users than its cache holds tokens, query-api checks a signature at every request. */
export async function newTokens(lab, table) {
  const database = lab.connect(await seeded(lab));
  const everyone = fromEveryone(lab, COUNT.path);
  async function measure(server, { seconds = lab.size.seconds } = {}) {
    const requests = [];
    for (let n = 0; n < 8000 * seconds; n++) {
      const request = everyone[n % everyone.length];
      requests.push({ ...request, token: await newToken(request.account) });
    }
    const result = await server.load(requests, { seconds });
    assert.ok(result.requests < requests.length, 'The new tokens ran out.');
    await checkSample(server, database, COUNT, callers(lab));
    return result;
  }
  await compare(lab, table, (await startServers(lab, database)).servers, measure);
}

export async function markRead(lab, table) {
  const database = await lab.database(await seeded(lab));
  const unread = await database.query(
    'SELECT id, recipient_id FROM tb_notification WHERE NOT is_read AND recipient_id = ANY ($1) ORDER BY hashint8(id)',
    [callers(lab)],
  );
  async function measure(server, { seconds = lab.size.seconds } = {}) {
    const rows = unread.slice(0, MARKS_PER_SECOND * seconds);
    const requests = rows.map(({ id, recipient_id }) => ({
      method: 'PUT',
      account: recipient_id,
      path: `/${id}/read`,
    }));
    const result = await server.load(requests, { seconds });
    // When wrk stops, each connection has a request that it does not count; and it skips the first of the file.
    const sent = unread.splice(0, result.requests + CONNECTIONS + 1).map((row) => row.id);
    assert.ok(sent.length < rows.length, 'The unread rows ran out: lower --seconds or --runs.');
    const changed = await database.value('SELECT count(*)::int FROM tb_notification WHERE id = ANY ($1) AND is_read', [
      sent,
    ]);
    assert.ok(changed >= result.requests, `${result.requests} requests marked only ${changed} rows`);
    return result;
  }
  await compare(lab, table, (await startServers(lab, database)).servers, measure, 2);
}

export async function target(lab, table) {
  const database = lab.connect(await seeded(lab));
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
  const database = lab.connect(await seeded(lab));
  const api = await startApi(lab, database);
  await loadRoute(lab, database, api, listOf(), { seconds: 2 });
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
    const runs = await lab.repeat(() => loadRoute(lab, database, api, route, { seconds: 1 }));
    table.row(route.path || 'no filter', each(runs, 'rate'), 'requests/s');
  }
}
