import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

export default defineConfig({
  ...usual,
  test: { ...usual.test, include: ['test/bench/proxy.ts'], testTimeout: 600_000 },
});
