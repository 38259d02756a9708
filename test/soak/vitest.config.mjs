import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.mjs';

export default defineConfig({
  ...base,
  test: { ...base.test, include: ['test/soak/pages.ts'], testTimeout: 300_000 },
});
