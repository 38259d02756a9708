import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

export default defineConfig({
  ...usual,
  test: { ...usual.test, include: ['test/bench/panel.ts'], testTimeout: 600_000 },
});
