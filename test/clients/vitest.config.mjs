import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.mjs';

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/clients/{suite,read-only-shell}.ts'],
    testTimeout: 300_000,
    reporters: 'verbose',
    hideSkippedTests: true,
  },
});
