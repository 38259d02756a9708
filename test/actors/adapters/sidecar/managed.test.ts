// @module-tag posix
// A script in front of Chromium stands in for an administrator's policies, which only root can set.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireProgram } from '../../../../actors/adapters/programs/programs.ts';
import { cacheFolder } from '../../../../protocol/config/home.ts';
import { putProgram, scratchFolder } from '../../../support/files.ts';
import { newProject } from '../../../support/host.ts';
import { serve } from '../../../support/site.ts';

const chromium = requireProgram('chromium', { cache: cacheFolder(), chromium: process.env.PORTHOLE_CHROMIUM });

test.each([
  ['ProxySettings', `exec '${chromium}' "$@" --no-proxy-server`],
  [
    'RemoteDebuggingAllowed',
    'echo "DevTools remote debugging is disallowed by the system admin." >&2; exec tail -f /dev/null',
  ],
])('a browser under the policy %s loads no page, and the policy is named', async (policy, script) => {
  const version = `[ "$1" = --version ] && exec '${chromium}' --version`;
  const PORTHOLE_CHROMIUM = putProgram(join(scratchFolder(), 'managed'), `${version}\n${script}`);
  const site = await serve({ '/': 'App' });
  const agent = await newProject({ PORTHOLE_CHROMIUM, PORTHOLE_ISOLATION: 'process' }).agent();
  await expect(agent.goto(site.url)).rejects.toThrow(new RegExp(`^BROWSER_START_FAILED.*policy ${policy}`));
  expect(site.requests).toEqual([]);
});
