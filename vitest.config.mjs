import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';
import { SCRIPT_SUFFIX, scriptModule } from './bundle-script.mjs';

/** These start a second browser, or one browser or host after another. `npm run test:slow` runs them. */
export const SLOW_TESTS = [
  'test/shim/panel/*.test.ts',
  'test/shim/extension/{own-browser,stand-ins}.test.ts',
  'test/shim/relay/relay.test.ts',
  'test/actors/host/recovery.test.ts',
  'test/actors/host/fleet/fleet.test.ts',
  'test/actors/adapters/sign-ins/{saving,browser}.test.ts',
  'test/actors/recording/{record,exported-tests}.test.ts',
];

export default defineConfig({
  plugins: [{ name: 'scripts', enforce: 'pre', load: (id) => (SCRIPT_SUFFIX.test(id) ? scriptModule(id) : undefined) }],
  // XState's production build, as in dist/. The development build warns whenever an action starts an actor.
  resolve: { alias: { xstate: createRequire(import.meta.url).resolve('xstate') } },
  test: {
    include: ['test/**/*.test.ts'],
    exclude: [...configDefaults.exclude, ...SLOW_TESTS],
    tags: [
      { name: 'linux', description: 'Needs /proc, bubblewrap or apt.', skip: process.platform !== 'linux' },
      { name: 'posix', description: 'Needs sh, file modes or Unix sockets.', skip: process.platform === 'win32' },
    ],
    globalSetup: ['test/support/choose-isolation.ts'],
    env: { PORTHOLE_NETWORK: 'loopback', PORTHOLE_OPEN_WINDOW: 'never' },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 25 } },
    // Much of a test's time is spent waiting for a deadline or another process.
    maxWorkers: Math.min(availableParallelism() + 1, 6),
  },
});
