import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { startCli, until } from '../lab/processes.js';
import { each, figure, median } from '../lab/report.js';
import { peakMegabytes } from '../lab/usage.js';
import { fromEveryone, startApi } from '../read/api.js';
import { DUE, seeded } from '../read/seed.js';
import { COUNT } from '../read/truth.js';

const READERS = { connections: 4, seconds: 2 };
const TALLY = `SELECT count(*) FILTER (WHERE ${DUE})::int AS due, count(*) FILTER (WHERE NOT ${DUE})::int AS kept FROM tb_notification`;

/** Runs one pass, and `meanwhile` again and again from its first deletion on. */
async function pass(lab, database, meanwhile) {
  const child = await startCli(lab, ['janitor', '--once', '--json'], { DATABASE_URL: database.url });
  let megabytes = 0;
  const ended = () => {
    megabytes = Math.max(megabytes, peakMegabytes(child));
    return !child.running;
  };
  const alongside = async () => {
    const oldest = 'SELECT min(id) > 1 FROM tb_notification';
    await until('the first deletion', async () => ended() || database.value(oldest));
    while (child.running) await meanwhile();
  };
  await Promise.all([until('the pass', ended, { seconds: 3600 }), meanwhile && alongside()]);
  await child.succeeded();
  return { megabytes, ms: JSON.parse(await readFile(child.log, 'utf8')).duration_ms };
}

async function measureOnce(lab, template) {
  const database = await lab.database(template);
  const api = await startApi(lab, database);
  const read = async () => (await api.load(fromEveryone(lab, COUNT.path), READERS)).p99;
  const [{ due, kept }] = await database.query(TALLY);
  await read();
  const quiet = await read();
  const during = [];
  const { ms, megabytes } = await pass(lab, database, async () => during.push(await read()));
  const idle = (await pass(lab, database)).ms;
  assert.deepEqual(await database.query(TALLY), [{ due: 0, kept }]);
  assert.ok(during.length > 0, 'The pass ended before the readers began.');
  return { due, rate: (due * 1000) / ms, quiet, during: Math.max(...during), idle, megabytes };
}

export async function janitor(lab, table) {
  const template = await seeded(lab);
  const runs = await lab.repeat(() => measureOnce(lab, template));
  const [quiet, during] = [each(runs, 'quiet'), each(runs, 'during')];
  table.row('notifications deleted', each(runs, 'rate'), 'rows/s', { atLeast: 50_000 });
  table.row("readers' p99", quiet, 'ms');
  table.row("readers' p99 during the pass", during, 'ms', { ratio: median(during) / median(quiet), atMost: 2 });
  table.row('the next pass, with nothing due', each(runs, 'idle'), 'ms', { atMost: 1000 });
  table.row('peak memory', each(runs, 'megabytes'), 'MB', { atMost: 200 });
  table.note(
    `${figure(runs[0].due)} due among ${figure(lab.size.rows)}. The time includes deleting an outcome for every four.`,
  );
  table.note(
    `Readers count without a pause on ${READERS.connections} connections; their worst ${READERS.seconds} s of the pass are shown.`,
  );
}
