import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

// One VM at a time, with timeouts long enough for emulation.
export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    include: ['test/vm/*.vm.ts'],
    testTimeout: 900_000,
    expect: { requireAssertions: true, poll: { timeout: 300_000, interval: 250 } },
    maxWorkers: 1,
  },
});
