import { execFileSync } from 'node:child_process';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findNats } from '../../shared/local-servers/programs.js';
import { createTemplate } from './database.js';
import { ROOT } from './run.js';
import { initPostgres, QUICK } from './servers.js';
import { bundleServices } from './service-bundle.js';

/** Builds dist/, and starts the PostgreSQL that test files share. It returns the teardown. */
export default async function setup(): Promise<(() => Promise<void>) | undefined> {
  // Vitest calls this for each project, and the first call serves them all.
  if (process.env.BELFRY_TEST_RUNNER === String(process.pid)) return undefined;
  process.env.BELFRY_TEST_RUNNER = String(process.pid);
  execFileSync(process.execPath, ['scripts/bootstrap.js', 'build'], { cwd: ROOT, stdio: 'inherit' });
  const folder = await mkdtemp(join(tmpdir(), 'belfry-test-'));
  await chmod(folder, 0o711);
  process.env.BELFRY_TEST_FOLDER = folder;
  // The driver would read the developer's PGSSLMODE and the like.
  for (const name of Object.keys(process.env)) if (/^PG[A-Z]/.test(name)) delete process.env[name];
  // A first download should not count against a test's time.
  await findNats();
  const postgres = await initPostgres({ settings: { ...QUICK, max_connections: 300 } });
  process.env.BELFRY_TEST_POSTGRES = postgres.url;
  await Promise.all([createTemplate(postgres.url), bundleServices()]);
  return async () => {
    await postgres.kill();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  };
}
