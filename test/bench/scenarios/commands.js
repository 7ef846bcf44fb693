import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { belfry } from '../drain/contenders.js';
import { runCli, runProgram, startBelfry, until } from '../lab/processes.js';
import { each, figure } from '../lab/report.js';
import { timed } from '../lab/usage.js';
import { HEAVY, seeded } from '../read/seed.js';

const timeCommand = (lab, args, env, expected) =>
  lab.repeat(() => timed(async () => assert.match(await runCli(args, env), expected)));

export async function startUp(lab, table) {
  const node = () => runProgram({ path: process.execPath, env: {} }, ['-e', '']);
  table.row('Node alone', await lab.repeat(() => timed(node)), 'ms');
  table.row('belfry --help', await timeCommand(lab, ['--help'], {}, /Usage/), 'ms');
  table.row('belfry catalog list', await timeCommand(lab, ['catalog', 'list'], {}, /refund\.approved/), 'ms');
}

async function timeTraces(lab, table, database, env) {
  const [{ recipient_id, target }] = await database.query(`
    SELECT recipient_id, ref_type || ':' || ref_id AS target FROM tb_notification
    WHERE recipient_id <> '${HEAVY}' ORDER BY id DESC LIMIT 1`);
  const traces = {
    'trace --target': [['--target', target], /delivered/],
    'trace --account': [['--account', recipient_id], /written|read/],
    'trace --account --target': [['--account', recipient_id, '--target', target], /written|read/],
    [`trace --account, an inbox of ${figure(lab.size.heavy)}`]: [['--account', HEAVY], /written/],
  };
  for (const [name, [args, expected]] of Object.entries(traces)) {
    table.row(name, await timeCommand(lab, ['trace', ...args], env, expected), 'ms');
  }
}

export async function operatorCommands(lab, table) {
  const database = await lab.database(await seeded(lab));
  const { env, services } = await startBelfry(lab, database, ['outbox-relay', 'notification-writer']);
  await services['outbox-relay'].end('SIGTERM');
  const written = await database.value('SELECT max(event_id) FROM tb_event_outcome');
  const timeBoth = async (when, eventId, outcome) => {
    table.row(`trace, ${when}`, await timeCommand(lab, ['trace', eventId], env, outcome), 'ms');
    table.row(`status, ${when}`, await timeCommand(lab, ['status'], env, /Dead letters: 0/), 'ms');
  };
  await timeBoth('outbox empty', written, /delivered/);
  await timeTraces(lab, table, database, env);
  const backlog = lab.size.events * 10;
  await database.query(`
    INSERT INTO tb_outbox_event (event_id, type, data)
    SELECT 'waiting-' || n, 'refund.approved', '{"refund_id": "R1", "amount_fen": 1250, "applicant_id": "7"}'
    FROM generate_series(1, ${backlog}) AS n`);
  await timeBoth(`${figure(backlog)} in the outbox`, `waiting-${backlog}`, /outbox/i);
  table.note(`${figure(lab.size.rows)} notifications. The times include starting the command.`);
}

export async function directoryLoad(lab, table) {
  const file = join(await lab.scratch(), 'accounts.jsonl');
  const lines = Array.from({ length: lab.size.events }, (_, n) => {
    const data = { account_id: n + 1, version: 1, enabled: true, roles: [n % 2 ? 'ops' : 'finance'] };
    return JSON.stringify({ event_id: `account-${n}`, type: 'directory.account.changed', data });
  });
  await writeFile(file, lines.join('\n'));
  const runs = await lab.repeat(async () => {
    const database = await lab.database();
    const { isEmpty } = await belfry(lab, database);
    const command = await timed(() => runCli(['publish', file], { DATABASE_URL: database.url }));
    const applied = await timed(() => until('the directory', isEmpty, { seconds: 600 }));
    assert.equal(await database.value('SELECT count(*)::int FROM tb_directory_recipient'), lines.length);
    return { command, applied };
  });
  table.row(`belfry publish, ${figure(lines.length)} lines`, each(runs, 'command'), 'ms');
  table.row('from then until all are applied', each(runs, 'applied'), 'ms');
}
