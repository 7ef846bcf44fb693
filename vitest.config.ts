import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** A unit test sits beside its source and imports nothing from test/support, so it needs no server and no build. */
const unitTests = ['shared', 'services']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
  .filter((file) => file.endsWith('.test.ts') && !readFileSync(file, 'utf8').includes('/test/support/'));

const testTimeout = 120_000;

/** The options of tests that need the build and real servers. */
export const withServers = {
  globalSetup: 'test/support/global-setup.ts',
  setupFiles: 'test/support/file-setup.ts',
  // The files of one worker share its modules, which take a second to load.
  isolate: false,
  testTimeout,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 45_000, interval: 50 } },
};

const SLOW_FILES = /test\/(faults\/|deploy\/image|e2e\/dev)/;

/** Starts each project's slow files first, so that a run does not end with one of them alone. */
class SlowFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = (file: TestSpecification): number => Number(SLOW_FILES.test(file.moduleId));
    return (await super.sort(files)).sort(
      (a, b) => a.project.name.localeCompare(b.project.name) || isSlow(b) - isSlow(a),
    );
  }
}

export default defineConfig({
  test: {
    // Files wait for servers half of the time, so four keep two cores busy. worker-setup.ts has ports for five.
    maxWorkers: 4,
    sequence: { sequencer: SlowFilesFirst },
    projects: [
      // Sharing a worker between files saves loading zod and the catalog for each.
      { test: { name: 'unit', include: unitTests, testTimeout, isolate: false } },
      {
        test: {
          name: 'integration',
          include: ['{shared,services,test}/**/*.test.ts'],
          // The benchmark installs its peers, which come with tests of their own.
          exclude: [...unitTests, 'test/browser/**', 'test/bench/**'],
          ...withServers,
        },
      },
      {
        test: {
          name: 'browser',
          include: ['test/browser/*.test.ts'],
          ...withServers,
          globalSetup: [withServers.globalSetup, 'test/browser/global-setup.ts'],
          // The files of one worker share its Chromium and its query-api.
          setupFiles: 'test/browser/setup.ts',
        },
      },
    ],
  },
});
