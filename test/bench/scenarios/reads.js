import assert from 'node:assert/strict';
import { connect } from '@nats-io/transport-node';
import { answerAccess } from '../../../dist/shared/producer/index.js';
import { each } from '../lab/report.js';
import { CONNECTIONS, callers, fromEveryone, SECRET, startApi, startBaseline, TENANT_CLAIM } from '../read/api.js';
import { compare, seededDatabase, startVersions } from '../read/compare.js';
import { seeded } from '../read/seed.js';
import { COUNT, checkSample, countsBy, IN_TENANT, listOf, SUMMARY, THREADED } from '../read/truth.js';

/** More than one run of any contender marks. */
const MARKS_PER_SECOND = 30_000;
/** The least that a route's rate must be, against that of the checkout given as `--baseline`. */
const OF_PREVIOUS = { reading: 0.95, marking: 0.85, inTenant: 0.85, threaded: 1.3 };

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
  await compare(lab, table, servers, measure, { baseline: ofBaseline, previous: OF_PREVIOUS.reading });
};

export const count = readScenario(COUNT, 6);
export const summary = readScenario(SUMMARY, 6);
export const list = readScenario(listOf(), 4);

/** Compares contenders that each load a route of their own. */
function compareLoads(lab, table, loads, musts) {
  const contenders = Object.fromEntries(Object.entries(loads).filter(([, load]) => load));
  return compare(lab, table, contenders, (load, options) => load(options), musts);
}

/** The load of one route, or nothing if there is no such server. */
const loadOf = (lab, server, route) => server && ((options) => loadRoute(lab, server, route, options));

const tenantsDatabase = async (lab) => lab.connect(await seeded(lab, { tenants: true }));

export async function threaded(lab, table) {
  const { Belfry, previous } = await startVersions(lab, seededDatabase);
  const loads = {
    Belfry: loadOf(lab, Belfry, THREADED),
    previous: loadOf(lab, previous, THREADED),
    'the plain list': loadOf(lab, Belfry, listOf()),
  };
  await compareLoads(lab, table, loads, { previous: OF_PREVIOUS.threaded, 'the plain list': 0.5 });
}

const tenantScenario = (inTenant, plain) => async (lab, table) => {
  const held = await startApi(lab, await tenantsDatabase(lab), { ...SECRET, ...TENANT_CLAIM });
  const { Belfry, previous } = await startVersions(lab, seededDatabase);
  const loads = {
    Belfry: loadOf(lab, held, inTenant),
    previous: loadOf(lab, previous, plain),
    'without tenants': loadOf(lab, Belfry, plain),
  };
  await compareLoads(lab, table, loads, { previous: OF_PREVIOUS.inTenant });
  table.note("Belfry's rows have tenants and details, and its tokens are held to a tenant. The others' are not.");
};

export const tenantCount = tenantScenario(IN_TENANT.count, COUNT);
export const tenantList = tenantScenario(IN_TENANT.list, listOf());

/** Compares a grouped count with the plain list and the count of the `--baseline`, or else of this checkout. */
async function compareWithPlainRoutes(lab, table, load) {
  const version = lab.versions.previous ?? lab;
  const plain = await startApi(version, await seededDatabase(version));
  const loads = {
    Belfry: load,
    'the plain list': loadOf(lab, plain, listOf()),
    'the count': loadOf(lab, plain, COUNT),
  };
  await compareLoads(lab, table, loads, { 'the plain list': 1 });
}

export async function countsByTenant(lab, table) {
  const api = await startApi(lab, await tenantsDatabase(lab), { ...SECRET, ...TENANT_CLAIM });
  await compareWithPlainRoutes(lab, table, loadOf(lab, api, countsBy('tenant')));
}

export async function dots(lab, table) {
  const api = await startApi(lab, await seededDatabase(lab));
  const newest = await api.database.query(
    `SELECT account, ARRAY(
       SELECT ref_id FROM tb_notification WHERE recipient_kind = 'account' AND recipient_id = account
       ORDER BY created_at DESC LIMIT 50
     ) AS targets FROM unnest($1::text[]) AS account`,
    [callers(lab)],
  );
  const requests = newest.map(({ account, targets }) => ({ account, ...countsBy('ref_id', targets) }));
  await compareWithPlainRoutes(lab, table, async (options) => {
    const result = await api.load(requests, options);
    for (const request of requests.slice(0, 8))
      await request.check(api.database, request.account, await api.call(request));
    return result;
  });
  table.note('Each account asks about the targets of its 50 newest rows.');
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
  await compare(lab, table, servers, measure, { baseline: 2, previous: OF_PREVIOUS.marking });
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
