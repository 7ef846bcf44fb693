import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// Checks that need programs which `npm test` cannot count on. docs/deployment.md lists them.
export default defineConfig({ test: { ...base.test, include: ['test/deploy/*.check.ts'] } });
