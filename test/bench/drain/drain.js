import assert from 'node:assert/strict';
import { until } from '../lab/processes.js';
import { peakMegabytes, timed, watchCpu } from '../lab/usage.js';
import { oneRecipient } from './workloads.js';

const LAST_ID = "SELECT pg_sequence_last_value(pg_get_serial_sequence('tb_notification', 'id'))";
const WRITTEN = `
  SELECT count(*)::int AS rows, count(DISTINCT (event_id || ' ' || recipient_id))::int AS keys,
    (SELECT count(*)::int FROM tb_event_outcome WHERE outcome = 'delivered') AS outcomes,
    sum(hashtextextended((event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_id,
      ref_key, is_read, expires_at IS NULL)::text, 0)) AS checksum
  FROM tb_notification`;

const BYTES = "SELECT (pg_total_relation_size('tb_notification') + pg_total_relation_size('tb_event_outcome'))::float";

/** What the clock covers, for the report. */
export const TIMED =
  'Every contender is running, connected and warmed up, on empty tables. The backlog is written and analysed in one ' +
  'transaction; the clock runs from its commit until every row is written and the outbox or queue is empty.';

/**
 * Drains a workload once, and checks what was written. A contender is started with the lab and a database, and gives
 * its `processes`, the `table` that holds its backlog, `add(session, events)`, `isEmpty()` and perhaps `begin()`.
 */
export async function drain(lab, contender, workload) {
  const database = await lab.database();
  await workload.prepare?.(database);
  const running = await contender(lab, database);
  const session = await database.session();
  const expected = { rows: 0, outcomes: 0 };

  async function pass({ events, recipients, event, chunk = 1000 }) {
    await session.query('BEGIN');
    for (let done = 0; done < events; done += chunk) {
      const length = Math.min(chunk, events - done);
      await running.add(
        session,
        Array.from({ length }, (_, n) => event(expected.outcomes + done + n)),
      );
    }
    if (running.table) await session.query(`ANALYZE ${running.table}`);
    expected.rows += events * recipients;
    expected.outcomes += events;
    await lab.admin.query('CHECKPOINT');
    const cpu = watchCpu({ ...running.processes, PostgreSQL: lab.postgres });
    const ms = await timed(async () => {
      await session.query('COMMIT');
      await running.begin?.();
      // Reading a sequence costs nothing, so the queue itself is asked only near the end.
      const finished = async () => {
        for (const [name, child] of Object.entries(running.processes)) {
          if (child.running === false) throw new Error(`${name} ended: ${child.output()}`);
        }
        return (await database.value(LAST_ID)) >= expected.rows && running.isEmpty();
      };
      await until('the drain', finished, { seconds: 60 + events / 300 + (events * recipients) / 20_000 });
    });
    return { seconds: ms / 1000, rate: (events * 1000) / ms, cpu: cpu() };
  }

  await pass(workload.warmUp ?? oneRecipient(Math.min(lab.size.events / 10, 2000)));
  const result = await pass(workload);
  const memory = Object.entries(running.processes).map(([name, child]) => [name, peakMegabytes(child)]);
  const [{ checksum, ...written }] = await database.query(WRITTEN);
  assert.deepEqual(written, { ...expected, keys: expected.rows });
  const bytesPerEvent = (await database.value(BYTES)) / expected.outcomes;
  return { ...result, checksum, bytesPerEvent, memory: Object.fromEntries(memory) };
}

/**
 * Drains a workload with each contender in turn, and checks that all of them wrote the same. The one named `previous`
 * runs in the lab of `--baseline`.
 */
export async function drainAll(lab, contenders, workload, fewerRuns) {
  const measures = Object.entries(contenders).map(([name, contender]) => [
    name,
    () => drain(lab.versions[name] ?? lab, contender, workload),
  ]);
  const results = await lab.interleave(Object.fromEntries(measures), fewerRuns);
  const checksums = Object.entries(results).flatMap(([name, runs]) => runs.map(({ checksum }) => [checksum, name]));
  const agree = workload.previousDiffers || new Map(checksums).size === 1;
  assert.ok(agree, `The contenders wrote different rows: ${checksums.join('; ')}`);
  return results;
}
