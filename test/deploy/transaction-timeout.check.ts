// Needs PostgreSQL 17 or later, which has transaction_timeout.
import { expect, onTestFinished, test } from 'vitest';
import { pause } from '../../shared/runtime/time.js';
import { createDatabase } from '../support/database.js';
import { count } from '../support/events.js';
import { runCli, spawnCli } from '../support/processes.js';

test("a migration that outlasts the login's transaction_timeout keeps its lock, and builds its indexes", async () => {
  const database = await createDatabase({ migrated: false });
  onTestFinished(() => database.drop());
  const env = { DATABASE_URL: database.url };
  // The outbox goes first, so that the rest is an upgrade, whose index builds wait for this snapshot.
  await runCli(['migrate', '--outbox-only'], { env });
  const endSnapshot = await database.hold('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1');
  await database.query(`ALTER DATABASE ${new URL(database.url).pathname.slice(1)} SET transaction_timeout = '1s'`);

  const migrate = spawnCli(['migrate'], { env });
  onTestFinished(() => void migrate.end('SIGKILL'));
  const building = `pg_stat_activity WHERE query ~ '^CREATE INDEX CONC' AND wait_event_type = 'Lock'`;
  await expect.poll(() => count({ database }, building)).toBe(1);
  await pause(2000);
  expect(await count({ database }, `pg_locks WHERE locktype = 'advisory' AND granted`)).toBe(1);
  endSnapshot();
  await migrate.succeeded();
  expect(await count({ database }, 'pg_index WHERE NOT indisvalid')).toBe(0);
});
