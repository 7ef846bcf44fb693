import { each, figure, median } from '../lab/report.js';
import { CONNECTIONS, startApi } from './api.js';
import { seeded } from './seed.js';

/** The seeded database of a version, for a scenario that only reads. */
export const seededDatabase = async (version) => version.connect(await seeded(version));

/** Starts the query-api of each version, on the database that `databaseOf(version)` gives. */
export async function startVersions(lab, databaseOf, settings) {
  const servers = {};
  for (const [name, version] of Object.entries(lab.versions)) {
    servers[name] = await startApi(version, await databaseOf(version), settings);
  }
  return servers;
}

/**
 * Warms up each contender and measures them in turn. `measure(contender, options)` gives one result of wrk, and `musts`
 * has the least that Belfry's ratio to a contender must be.
 */
export async function compare(lab, table, contenders, measure, musts) {
  for (const contender of Object.values(contenders)) await measure(contender, { seconds: lab.size.seconds + 1 });
  const measures = Object.entries(contenders).map(([name, contender]) => [name, () => measure(contender)]);
  const results = Object.entries(await lab.interleave(Object.fromEntries(measures)));
  table.contest(Object.fromEntries(results.map(([name, runs]) => [name, each(runs, 'rate')])), 'requests/s', musts);
  table.note(`p99 in ms: ${results.map(([name, runs]) => `${name} ${figure(median(each(runs, 'p99')))}`).join(', ')}`);
  table.note(`${figure(lab.size.rows)} rows, ${CONNECTIONS} connections.`);
}
