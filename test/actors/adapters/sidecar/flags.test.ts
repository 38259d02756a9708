import { expect, test } from 'vitest';
import { launchFlags } from '../../../../actors/adapters/sidecar/launch-flags.ts';

const flags = launchFlags({}, { profile: 'profile', proxyPort: 1 });

test('on macOS, Chrome leaves no clone of itself', () => {
  // Chromium reads only the last list.
  const disabled = flags.findLast((flag) => flag.startsWith('--disable-features=')).split(/[=,]/);
  expect(disabled).toContain('MacAppCodeSignClone');
});

test('on Windows, neither Chrome nor Edge starts itself again without the pipes', () => {
  expect(flags).toEqual(expect.arrayContaining(['--do-not-de-elevate', '--edge-skip-compat-layer-relaunch']));
});
