import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

/** A unit test sits beside its source and imports nothing from test/support, so it needs no server and no build. */
const unitTests = ['shared', 'services']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
  .filter((file) => file.endsWith('.test.ts') && !readFileSync(file, 'utf8').includes('/test/support/'));

const testTimeout = 120_000;

/** The options of tests that need the build and real servers. */
export const withServers = {
  globalSetup: 'test/support/global-setup.ts',
  setupFiles: 'test/support/worker-setup.ts',
  testTimeout,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 45_000, interval: 50 } },
};

export default defineConfig({
  test: {
    // Files wait for servers about half of the time, so four keep two cores busy. worker-setup.ts has ports for four.
    maxWorkers: 4,
    projects: [
      // Sharing a worker between files saves loading zod and the catalog for each.
      { test: { name: 'unit', include: unitTests, testTimeout, isolate: false } },
      {
        test: {
          name: 'integration',
          include: ['{shared,services,test}/**/*.test.ts'],
          exclude: [...unitTests, 'test/browser/**'],
          ...withServers,
        },
      },
      {
        test: {
          name: 'browser',
          include: ['test/browser/*.test.ts'],
          ...withServers,
          // The files of one worker share its Chromium and its query-api.
          isolate: false,
          setupFiles: 'test/browser/setup.ts',
        },
      },
    ],
  },
});
