import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.mjs';

export default defineConfig({
  ...base,
  test: { ...base.test, include: ['test/soak/*.ts'], maxWorkers: 1, testTimeout: 300_000 },
});
