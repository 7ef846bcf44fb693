import { defineConfig } from 'vitest/config';
import { withServers } from '../../vitest.config.js';

// Checks that need programs which `npm test` cannot count on. docs/deployment.md lists them.
export default defineConfig({ test: { ...withServers, include: ['test/deploy/*.check.ts'] } });
