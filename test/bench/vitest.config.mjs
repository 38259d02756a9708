import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

// One at a time, as each needs the machine to itself.
export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    include: ['test/bench/*.ts'],
    testTimeout: 900_000,
    maxWorkers: 1,
    disableConsoleIntercept: true,
  },
});
