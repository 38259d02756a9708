// A stand-in for a sandbox that allows sockets, as Codex's does when its network is on.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ownScript } from '../../protocol/config/own-command.ts';
import { newProject } from '../support/host.ts';

test("a read-only home is put down to a sandbox only in an agent's shell", () => {
  const { env, folder } = newProject();
  function readOnly(args: string[], variables = {}) {
    const command = ['--dev-bind', '/', '/', '--ro-bind', env.HOME, env.HOME, process.execPath, ownScript(), ...args];
    return spawnSync('bwrap', command, { cwd: folder, env: { ...env, ...variables }, encoding: 'utf8' });
  }
  const agent = { CODEX_THREAD_ID: '1' };
  expect(readOnly(['call', 'snapshot'], agent).stderr).toMatch(/^HOST_UNAVAILABLE: This shell is sandboxed.*MCP tools/);
  expect(JSON.parse(readOnly(['doctor', '--json'], agent).stdout)).toMatchObject({
    ok: false,
    checks: [{ name: 'shell' }],
  });
  expect(readOnly(['call', 'snapshot']).stderr).toMatch(/^HOST_UNAVAILABLE: The host did not start/);
});
