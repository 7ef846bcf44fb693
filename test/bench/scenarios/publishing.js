import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { publish, publishAll } from '../../../dist/shared/producer/index.js';
import { refund } from '../drain/workloads.js';
import { runProgram } from '../lab/processes.js';
import { findPgbench } from '../lab/programs.js';
import { each, median } from '../lab/report.js';
import { timed } from '../lab/usage.js';

const VALUES = `('order-' || :n::text, 'refund.approved', '{"refund_id": "R1", "amount_fen": 1250, "applicant_id": "7"}'::text)`;
const STATEMENTS = {
  insert: `INSERT INTO tb_outbox_event (event_id, type, data) VALUES ${VALUES}`,
  publish: `SELECT belfry_publish${VALUES}`,
};

/** Checks that the outbox holds this many events, and empties it. */
async function takeOutbox(database, events) {
  assert.equal(await database.value('SELECT count(*)::int FROM tb_outbox_event'), events);
  await database.query('TRUNCATE tb_outbox_event');
}

async function transact(lab, database, statement, connections) {
  const file = join(await lab.scratch(), 'transaction.sql');
  const script = [
    '\\set n random(1, 1000000000)',
    'BEGIN;',
    'INSERT INTO business (amount) VALUES (:n);',
    `${statement};`,
    'COMMIT;',
  ];
  await writeFile(file, script.join('\n'));
  const { path, env } = await findPgbench();
  const seconds = Math.ceil(lab.size.seconds / 2);
  const args = ['-n', '-r', '-M', 'extended', `-c${connections}`, `-T${seconds}`, '-f', file];
  const printed = await runProgram({ path, env: { ...env, PGPASSWORD: new URL(database.url).password } }, [
    ...args,
    Object.assign(new URL(database.url), { password: '' }).href,
  ]);
  const read = (pattern) => Number(printed.match(pattern)[1]);
  await takeOutbox(database, read(/actually processed: (\d+)/));
  return {
    transaction: read(/latency average = ([\d.]+)/),
    statement: read(/([\d.]+) +\d+ +(SELECT|INSERT INTO tb_)/),
  };
}

export async function publishInTransaction(lab, table) {
  const database = await lab.database();
  await database.query('CREATE TABLE business (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, amount bigint)');
  for (const connections of [1, 16]) {
    const results = await lab.interleave({
      insert: () => transact(lab, database, STATEMENTS.insert, connections),
      publish: () => transact(lab, database, STATEMENTS.publish, connections),
    });
    for (const part of ['transaction', 'statement']) {
      const [bare, ours] = [each(results.insert, part), each(results.publish, part)];
      table.row(`${connections} at once, the ${part}: bare insert`, bare, 'ms');
      table.row(`${connections} at once, the ${part}: belfry_publish`, ours, 'ms', {
        ratio: median(ours) / median(bare),
        atMost: 1.3,
      });
    }
  }
  table.note('pgbench, with bound values and nothing prepared: BEGIN, a business insert, the statement, COMMIT.');
}

export async function producerBatch(lab, table) {
  const database = await lab.database();
  const session = await database.session();
  const events = Array.from({ length: lab.size.events }, (_, n) => refund(n));
  const rate = (batch, add) => async () => {
    await session.query('BEGIN');
    const ms = await timed(() => add(batch).then(() => session.query('COMMIT')));
    await takeOutbox(database, batch.length);
    return (batch.length * 1000) / ms;
  };
  const results = await lab.interleave({
    publishAll: rate(events, (batch) => publishAll(session, batch)),
    'publish, in a loop': rate(events.slice(0, events.length / 20), async (batch) => {
      for (const event of batch) await publish(session, event);
    }),
  });
  for (const [name, runs] of Object.entries(results)) table.row(name, runs, 'events/s');
}
