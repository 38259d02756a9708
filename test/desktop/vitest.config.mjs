import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

// One file at a time, as real input does not wait for a window that is short of CPU.
export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    include: ['test/desktop/*.desktop.ts'],
    globalSetup: [...usual.test.globalSetup, 'test/desktop/require-programs.ts'],
    maxWorkers: 1,
    reporters: 'verbose',
  },
});
