import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Child } from '../../../dist/shared/local-servers/child.js';
import { cliOf, runCli, runProgram, startBelfry, THIS_CHECKOUT, until } from '../lab/processes.js';
import { each, figure } from '../lab/report.js';
import { peakMegabytes, timed, watchCpu } from '../lab/usage.js';
import { HEAVY, seeded } from '../read/seed.js';

const timeCommand = (lab, args, env, expected) =>
  lab.repeat(() => timed(async () => assert.match(await runCli(args, env), expected)));

async function timeDev(folder) {
  const args = [cliOf(THIS_CHECKOUT), 'dev', '--json', '--no-demo', '--port', '0', '--data-dir', join(folder, 'data')];
  const child = new Child(process.execPath, args, { env: { PATH: process.env.PATH, HOME: process.env.HOME } });
  return timed(() => child.waitFor(/^\{.*"http:/m)).finally(() => child.end('SIGTERM'));
}

export async function startUp(lab, table) {
  const node = () => runProgram({ path: process.execPath, env: {} }, ['-e', '']);
  table.row('Node alone', await lab.repeat(() => timed(node)), 'ms');
  table.row('belfry --help', await timeCommand(lab, ['--help'], {}, /Usage/), 'ms');
  table.row('belfry catalog list', await timeCommand(lab, ['catalog', 'list'], {}, /refund\.approved/), 'ms');
  const starts = await lab.repeat(async () => {
    const folder = await lab.scratch();
    return { first: await timeDev(folder), later: await timeDev(folder) };
  });
  for (const which of ['first', 'later']) table.row(`belfry dev --json, ${which} start`, each(starts, which), 'ms');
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

/** Runs a command, and gives its seconds and its peak memory. */
async function measureCommand(args, env, expected) {
  const child = new Child(process.execPath, [cliOf(THIS_CHECKOUT), ...args], { env });
  let megabytes = 0;
  const hasEnded = () => {
    megabytes = Math.max(megabytes, peakMegabytes(child));
    return !child.running;
  };
  const ms = await timed(() => until('the command', hasEnded, { seconds: 600 }));
  await child.succeeded();
  assert.match(child.output(), expected);
  return { seconds: ms / 1000, megabytes };
}

const measureSync = (args, env, expected) => measureCommand(['directory', 'sync', ...args], env, expected);

export async function withdrawType(lab, table) {
  const database = await lab.database(await seeded(lab));
  const { env, services, nats } = await startBelfry(lab, database, ['outbox-relay', 'notification-writer']);
  const events = Math.min(lab.size.events, 100_000);
  const isEmpty = () => database.value('SELECT NOT EXISTS (SELECT FROM tb_outbox_event)');
  let run = 0;
  const runs = await lab.repeat(async () => {
    const since = new Date().toISOString();
    await database.query(`
      SELECT count(belfry_publish('wrong-${++run}-' || n, 'refund.rejected',
        json_build_object('refund_id', n, 'amount_fen', n, 'applicant_id', n % 10000 + 1)))
      FROM generate_series(1, ${events}) AS n`);
    await until('the outbox to be empty', isEmpty, { seconds: 300 });
    const args = ['withdraw', '--type', 'refund.rejected', '--since', since];
    const counting = await measureCommand(args, env, new RegExp(`Found ${events} events`));
    const cpuSince = watchCpu({ ...services, NATS: nats, PostgreSQL: lab.postgres });
    const withdrawing = await measureCommand([...args, '--yes'], env, new RegExp(`Withdrew ${events} events`));
    const cpu = cpuSince();
    const hidden = 'SELECT count(*)::int FROM tb_notification WHERE withdrawn_at IS NOT NULL';
    assert.equal(await database.value(hidden), run * events);
    return { counting, withdrawing, cpu };
  });
  table.row('counting them', each(each(runs, 'counting'), 'seconds'), 's');
  table.row(`withdrawing ${figure(events)} events`, each(each(runs, 'withdrawing'), 'seconds'), 's', { atMost: 10 });
  table.row("the command's peak memory", each(each(runs, 'withdrawing'), 'megabytes'), 'MB');
  for (const name of Object.keys(runs[0].cpu)) table.row(`CPU of ${name}`, each(each(runs, 'cpu'), name), 's');
  table.note(`Among ${figure(lab.size.rows)} notifications, from starting the command until every row is hidden.`);
}

export async function stats(lab, table) {
  const database = await lab.database(await seeded(lab));
  const env = { DATABASE_URL: database.url };
  const runs = await lab.repeat(async () => {
    const since = new Date(Date.now() - 7 * 86_400_000).toISOString();
    let types;
    const ms = await timed(async () => {
      types = JSON.parse(await runCli(['stats', '--since', since, '--json'], env));
    });
    const rows = types.reduce((sum, type) => sum + type.rows, 0);
    assert.ok(rows > 0, 'The seeded database is over a week old.');
    assert.equal(
      rows,
      await database.value('SELECT count(*)::int FROM tb_notification WHERE created_at >= $1', [since]),
    );
    return { seconds: ms / 1000, rows };
  });
  table.row(`stats of a week, ${figure(runs[0].rows)} rows`, each(runs, 'seconds'), 's', { atMost: 10 });
  table.note(`Among ${figure(lab.size.rows)} notifications. The time includes starting the command.`);
}

export async function directorySync(lab, table) {
  const records = lab.size.events * 10;
  const folder = await lab.scratch();
  const writeAccounts = async (name, isEnabled) => {
    const row = (_, n) => `${n + 1},${isEnabled(n) ? 't' : 'f'},${n % 2 ? '{ops}' : '{}'},en,Europe/Berlin\n`;
    const rows = Array.from({ length: records }, row).join('');
    await writeFile(join(folder, name), `account_id,enabled,roles,locale,time_zone\n${rows}`);
    return ['--accounts', join(folder, name), '--prune'];
  };
  const first = await writeAccounts('first.csv', () => true);
  const drifted = await writeAccounts('drifted.csv', (n) => n % 100 !== 0);
  const writerMemory = [];
  const yes = () => ['--yes', '--taken-at', new Date().toISOString()];
  const runs = await lab.repeat(async () => {
    const database = await lab.database();
    const { env, services } = await startBelfry(lab, database, ['outbox-relay', 'notification-writer']);
    const load = await measureSync([...first, ...yes()], env, /The directory agrees/);
    assert.equal(await database.value('SELECT count(*)::int FROM tb_directory_recipient WHERE enabled'), records);
    const comparison = await measureSync(drifted, env, /to change/);
    const repair = await measureSync([...drifted, ...yes()], env, /The directory agrees/);
    const disabled = await database.value('SELECT count(*)::int FROM tb_directory_recipient WHERE NOT enabled');
    assert.equal(disabled, Math.ceil(records / 100));
    writerMemory.push(peakMegabytes(services['notification-writer']));
    return { 'first load': load, comparison, 'repair of one in a hundred': repair };
  });
  for (const step of Object.keys(runs[0])) {
    table.row(step, each(each(runs, step), 'seconds'), 's', { atMost: 60 });
    table.row(`${step}, peak memory`, each(each(runs, step), 'megabytes'), 'MB', { atMost: 200 });
  }
  table.row("the writer's peak memory", writerMemory, 'MB', { atMost: 200 });
  table.note(`${figure(records)} accounts in CSV, with --prune. The times include applying the events.`);
}
