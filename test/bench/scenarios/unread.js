import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { runProgram } from '../lab/processes.js';
import { each, figure } from '../lab/report.js';

const READER = fileURLToPath(new URL('../read/unread.js', import.meta.url));

// Each round gives every person a row, so that an inbox is spread over the table. Every second round is too old.
const INSERT_ROWS = `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, created_at)
  SELECT 'round-' || round, 'account', person, 'approval', 'refund.approved', 'info', '退款申请已通过',
    '您的 ' || person || '.50 元退款申请已通过审核。', now() - interval '1 hour' - round % 2 * interval '2 days'
  FROM (SELECT n / $1 AS round, n % $1 AS person FROM generate_series(0, 2 * $2::int - 1) AS n) AS each`;

const INSERT_PEOPLE = `
  INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles, locale, time_zone)
  SELECT 'account', n, 1, true, false, '{}', 'de', 'Europe/Berlin' FROM generate_series(0, $1 - 1) AS n`;

async function measure(lab, table, name, people, rows) {
  const database = await lab.database();
  await database.query(INSERT_PEOPLE, [people]);
  await database.query(INSERT_ROWS, [people, rows]);
  await database.query('VACUUM (ANALYZE)');
  const runs = await lab.repeat(async () => {
    const run = JSON.parse(await runProgram({ path: process.execPath, env: { DATABASE_URL: database.url } }, [READER]));
    assert.deepEqual(run.seen, { people, rows, counted: rows });
    return { ...run, seconds: run.ms / 1000 };
  });
  table.row(name, each(runs, 'seconds'), 's');
  table.row(`${name}, peak memory`, each(runs, 'megabytes'), 'MB', { atMost: 200 });
}

export async function unread(lab, table) {
  const { events } = lab.size;
  for (const people of [events, events * 10]) {
    await lab.within(() => measure(lab, table, `${figure(people)} people`, people, people));
  }
  await measure(lab, table, `one person with ${figure(events * 5)} rows`, 1, events * 5);
  table.note('Each of the many has one unread row in the span. Everybody has as many unread rows before it.');
}
