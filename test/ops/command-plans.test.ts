import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { COUNT_LIMITS } from '../../shared/status/waiting.js';
import { createDatabase, type TestDatabase } from '../support/database.js';
import { count } from '../support/events.js';
import { runCli, spawnService } from '../support/processes.js';
import { type LocalServer, startNats } from '../support/servers.js';

const ROWS = 50_000;
const STATUS_READINGS = { status: 1, erase: 1, release: 2 };

// Two rows to an event and four to a target. Account 42 has 100, and one event and one account have a tenth each.
const SEED = `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_id)
  SELECT CASE WHEN n % 10 = 9 THEN 'wide' ELSE 'e' || n / 2 END, 'account',
    CASE n % 10 WHEN 9 THEN 'w' || n WHEN 7 THEN 'heavy' ELSE (n % ${ROWS / 100})::text END,
    'approval', 'refund.approved', 'info', '', '', 'refund_detail', CASE WHEN n % 10 = 9 THEN 'wide' ELSE 'R' || n / 4 END
  FROM generate_series(1, ${ROWS}) AS n;
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, recipients)
  SELECT event_id, gen_random_uuid(), 'refund.approved', 'delivered', 1, count(*) FROM tb_notification GROUP BY event_id;
  INSERT INTO tb_skipped_recipient (recipient_kind, recipient_id, event_id, reason)
  SELECT 'account', n % ${ROWS / 100}, 'e' || n, 'disabled' FROM generate_series(1, ${ROWS / 2}) AS n;
  INSERT INTO tb_audit_event (action, event_id, actor) SELECT 'system.alert', event_id, '' FROM tb_event_outcome;
  INSERT INTO tb_withdrawal SELECT 'event w' || n, now(), n FROM generate_series(1, ${ROWS / 2}) AS n;
  INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
  SELECT 'account', n, 1, true, false, ARRAY['role' || n % 500] FROM generate_series(1, ${ROWS / 2}) AS n;
  INSERT INTO tb_hold (type, actor) VALUES ('refund.approved', '');
  ANALYZE;
  -- The reminders have come since the planner last looked.
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, payload, due_at, only_recipient, target_id)
  SELECT 'r' || n, gen_random_uuid(), 'refund.approved', 'waiting', 0, '{}', now() + interval '1 day', 'account ' || n, n
  FROM generate_series(1, ${ROWS}) AS n`;

const ROWS_READ = `
  SELECT sum(pg_stat_get_tuples_returned(oid))::int AS rows FROM pg_class WHERE relnamespace = 'public'::regnamespace`;
const OTHER_SESSIONS = "pg_stat_activity WHERE datname = current_database() AND application_name = 'belfry'";

let database: TestDatabase;
let nats: LocalServer;
beforeAll(async () => {
  [database, nats] = await Promise.all([createDatabase(), startNats()]);
  // A session reports what it has read when it ends, at the latest.
  const session = await database.pool.connect();
  const [{ pid }] = (await session.query('SELECT pg_backend_pid() AS pid')).rows;
  await session.query(SEED).finally(() => session.release(true));
  await vi.waitUntil(async () => (await count({ database }, `pg_stat_activity WHERE pid = ${pid}`)) === 0, 45_000);
});
afterAll(() => Promise.all([database.drop(), nats.kill()]));

test.each([
  'trace e21',
  'trace --target refund_detail:R10',
  'trace --account 42',
  'trace --account heavy',
  'trace --account 42 --target refund_detail:R10',
  'trace --account heavy --target refund_detail:R10',
  'directory show --role role7',
  'status',
  'dead-letters list',
  'no-recipient list',
  'replay --all',
  'release --type refund.approved --discard',
  // Last, since its services may stop before its row has left the outbox, and a release would wait for that row.
  'erase --account 42 --yes',
])('%s scans no large table or index', async (command) => {
  const [before] = await database.query(ROWS_READ);
  const env = { DATABASE_URL: database.url, NATS_URL: nats.url };
  // An erasure is applied by the writer.
  const names = command.startsWith('erase') ? ['outbox-relay', 'notification-writer'] : [];
  const services = names.map((name) => spawnService(name, env));
  await Promise.all(services.map((service) => service.ready()));
  const { code, stderr } = await runCli(command.split(' '), { env });
  await Promise.all(services.map((service) => service.stop()));
  expect({ code, stderr }).toMatchObject({ code: 0 });
  await expect.poll(() => count({ database }, OTHER_SESSIONS)).toBe(0);
  const [after] = await database.query(ROWS_READ);
  expect(after.rows - before.rows).toBeGreaterThan(0);
  // The smallest seeded table has half as many rows as the largest. Each reading of the status counts some reminders.
  const reminders = (STATUS_READINGS[command.split(' ')[0]] ?? 0) * COUNT_LIMITS.scheduled;
  expect(after.rows - before.rows - reminders).toBeLessThan(ROWS / 5);
});
