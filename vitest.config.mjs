import { defineConfig } from 'vitest/config';
import { SCRIPT_SUFFIX, scriptModule } from './bundle-script.mjs';

export default defineConfig({
  plugins: [{ name: 'scripts', enforce: 'pre', load: (id) => (SCRIPT_SUFFIX.test(id) ? scriptModule(id) : undefined) }],
  test: {
    include: ['test/**/*.test.ts'],
    env: { PORTHOLE_NETWORK: 'loopback' },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 25 } },
    maxWorkers: 2,
  },
});
