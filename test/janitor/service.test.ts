import { expect, onTestFinished, test } from 'vitest';
import { readSchedule } from '../../services/janitor/schedule.js';
import { BATCH_ROWS } from '../../services/janitor/sweep.js';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { Settings } from '../../shared/runtime/settings.js';
import { inDays, insertRows, times, waitingForLocks } from '../api/inbox.js';
import { createDatabase } from '../support/database.js';
import { runCliProcess, spawnService } from '../support/processes.js';
import { startPostgres } from '../support/servers.js';

const EVERY_SECOND = '* * * * * *';
const DUE = { recipient_id: '7', created_at: inDays(-400) };

async function setUp(server?) {
  const database = await createDatabase({ server });
  onTestFinished(() => database.drop());
  const start = (JANITOR_SCHEDULE?) => {
    const janitor = spawnService('janitor', { DATABASE_URL: database.url, JANITOR_SCHEDULE });
    onTestFinished(async () => {
      janitor.signal('SIGCONT');
      await janitor.stop();
    });
    return janitor;
  };
  const rows = async () => (await database.query('SELECT count(*)::int FROM tb_notification'))[0].count;
  return { database, start, rows };
}

const metrics = async (janitor) => (await fetch(`${janitor.opsUrl}/metrics`)).text();

test('the default is 03:00 in TIME_ZONE, or else in the zone of the catalog', () => {
  const next = (env, team = {}) =>
    readSchedule(new Settings(env), buildCatalog(team)).nextRun(new Date('2027-01-01T00:00:00Z'));
  expect(next({})).toEqual(new Date('2027-01-01T19:00:00Z'));
  expect(next({ TIME_ZONE: 'America/New_York' })).toEqual(new Date('2027-01-01T08:00:00Z'));
  expect(next({}, { timeZone: 'UTC' })).toEqual(new Date('2027-01-01T03:00:00Z'));
  expect(next({ TIME_ZONE: 'UTC+5:30' })).toEqual(new Date('2027-01-01T21:30:00Z'));
});

test.each(['nightly', '0 3 30 2 *', '2099-01-01T00:00:00'])('the schedule %s is refused', (JANITOR_SCHEDULE) => {
  expect(() => readSchedule(new Settings({ JANITOR_SCHEDULE }), buildCatalog())).toThrow(/^JANITOR_SCHEDULE .*$/);
});

test('a schedule that is refused stops the start', async () => {
  const { code, stderr } = await runCliProcess(['janitor'], {
    env: { JANITOR_SCHEDULE: 'nightly', OPS_PORT: '0', HOST: '127.0.0.1' },
  });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^belfry: JANITOR_SCHEDULE .*\n$/);
});

test('it runs on schedule, and the time of the last run survives a restart', async () => {
  const { database, start } = await setUp();
  await insertRows(database, times(3, DUE));
  const first = start(EVERY_SECOND);
  await expect.poll(first.output).toContain('pass ended');
  expect(await metrics(first)).toContain('belfry_janitor_deleted_total{what="approval_notifications"} 3');
  expect((await first.stop()).code).toBe(0);
  const second = start('0 0 29 2 *');
  await second.ready();
  const [{ at }] = await database.query(
    'SELECT extract(epoch FROM max(finished_at))::float8 AS at FROM tb_janitor_run',
  );
  const [, seconds] = (await metrics(second)).match(/^belfry_janitor_last_run_timestamp_seconds (.*)$/m);
  expect(Number(seconds)).toBeCloseTo(at, 2);
});

test('a pass that fails while PostgreSQL is unavailable is tried again', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const { database, start, rows } = await setUp(postgres);
  const janitor = start(EVERY_SECOND);
  await janitor.ready();
  await postgres.kill();
  await expect.poll(janitor.output).toContain('pass failed');
  expect(await metrics(janitor)).toContain('belfry_janitor_last_run_timestamp_seconds');
  await postgres.start();
  await insertRows(database, [DUE]);
  await expect.poll(rows).toBe(0);
});

/** Starts a janitor, and holds its first batch back until `act` has been done to it. */
async function duringFirstBatch(act) {
  const context = await setUp();
  await insertRows(context.database, times(BATCH_ROWS + 100, DUE));
  const holder = await context.database.pool.connect();
  await holder.query('BEGIN; LOCK tb_notification IN SHARE MODE');
  const janitor = context.start(EVERY_SECOND);
  await expect.poll(() => waitingForLocks(context.database)).toHaveLength(1);
  await act(janitor);
  holder.release(true);
  return { ...context, janitor };
}

test('on SIGTERM it finishes the running batch, and starts no other', async () => {
  const { janitor, rows } = await duringFirstBatch(async (janitor) => {
    janitor.signal('SIGTERM');
    await expect.poll(async () => (await fetch(`${janitor.opsUrl}/readyz`)).status).toBe(503);
  });
  expect((await janitor.exited).code).toBe(0);
  expect(await rows()).toBe(100);
});

test.each(['SIGSTOP', 'SIGKILL'])('after a %s in a batch, another janitor does the rest', async (signal) => {
  const { start, rows } = await duringFirstBatch((janitor) => janitor.signal(signal));
  start(EVERY_SECOND);
  await expect.poll(rows).toBe(0);
});
