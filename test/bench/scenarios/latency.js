import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { belfry } from '../drain/contenders.js';
import { refund } from '../drain/workloads.js';
import { until } from '../lab/processes.js';
import { each, percentile } from '../lab/report.js';

const PER_SECOND = 1000;
const POLL_MS = 3;

/** Publishes on schedule, whatever the answers, and returns the milliseconds that each event took to be seen. */
async function publishSteadily(database, reader, first, events) {
  const waiting = new Map();
  const times = [];
  async function produce() {
    const commits = [];
    const started = performance.now();
    while (commits.length < events) {
      if (commits.length > ((performance.now() - started) * PER_SECOND) / 1000) await pause(1);
      else {
        const { event_id, type, data } = refund(first + commits.length);
        waiting.set(event_id, performance.now());
        const values = [event_id, type, JSON.stringify(data)];
        commits.push(database.query({ name: 'publish', text: 'SELECT belfry_publish($1, $2, $3::text)' }, values));
      }
    }
    await Promise.all(commits);
  }
  async function allSeen() {
    const seen = { name: 'seen', text: 'SELECT event_id FROM tb_notification WHERE event_id = ANY ($1)' };
    for (const { event_id } of (await reader.query(seen, [[...waiting.keys()]])).rows) {
      times.push(performance.now() - waiting.get(event_id));
      waiting.delete(event_id);
    }
    return times.length === events;
  }
  await Promise.all([
    produce(),
    until('every event', allSeen, { everyMs: POLL_MS, seconds: 60 + events / PER_SECOND }),
  ]);
  return times;
}

/** Starts a version's pipeline, warms it up and measures it once. */
async function measureLatency(lab) {
  const database = await lab.database();
  await belfry(lab, database);
  const reader = await database.session();
  // The table is empty when the reader's statement is planned.
  await reader.query('SET enable_seqscan = off');
  const [warmUp, events] = [2 * PER_SECOND, 2 * lab.size.seconds * PER_SECOND];
  await publishSteadily(database, reader, 0, warmUp);
  const times = await publishSteadily(database, reader, warmUp, events);
  assert.equal(await database.value('SELECT count(*)::int FROM tb_notification'), warmUp + events);
  return { p50: percentile(times, 0.5), p99: percentile(times, 0.99), most: percentile(times, 1) };
}

export async function latency(lab, table) {
  const measures = Object.entries(lab.versions).map(([name, version]) => [name, () => measureLatency(version)]);
  for (const [name, runs] of Object.entries(await lab.interleave(Object.fromEntries(measures)))) {
    table.row(`${name}, p50`, each(runs, 'p50'), 'ms');
    table.row(`${name}, p99`, each(runs, 'p99'), 'ms', { atMost: 60 });
    table.row(`${name}, slowest`, each(runs, 'most'), 'ms');
  }
  table.note(
    `A transaction for each event, timed from before it is sent until a reader that polls every ${POLL_MS} ms sees the row.`,
  );
}
