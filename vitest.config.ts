import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{shared,services,test}/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/worker-setup.ts',
    // Each file may run several servers and services, on a machine with two cores.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 45_000, interval: 50 } },
  },
});
