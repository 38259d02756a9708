import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.mjs';

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/apps/suite.ts'],
    testTimeout: 600_000,
    hookTimeout: 120_000,
    reporters: 'verbose',
    hideSkippedTests: true,
    disableConsoleIntercept: true,
  },
});
