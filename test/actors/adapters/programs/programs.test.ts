// @module-tag posix
import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findProgram, requireProgram } from '../../../../actors/adapters/programs/programs.ts';
import { ownScript } from '../../../../protocol/config/own-command.ts';
import { fakeMachine } from '../../../support/fake-machine.ts';
import { putFile, putProgram } from '../../../support/files.ts';

describe('with no setting', () => {
  test.each([
    ['linux', 'chromium', 'opt/google/chrome/chrome'],
    ['linux', 'chromium', 'cache/chromium/chrome'],
    ['linux', 'nats-server', 'usr/sbin/nats-server'],
    ['linux', 'bubblewrap', 'usr/bin/bwrap'],
    ['darwin', 'chromium', 'Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge'],
    ['win32', 'chromium', 'Programs/Google/Chrome/Application/chrome.exe'],
    ['win32', 'nats-server', 'cache/nats-server/nats-server.exe'],
  ] as const)('on %s, %s is found at %s', async (platform, program, path) => {
    const { machine, places, at } = await fakeMachine({ platform });
    machine.env.PROGRAMFILES = at('Programs');
    putProgram(at(path));
    expect(findProgram(program, places, machine)).toBe(at(path));
  });

  test("the system's program is preferred to the cache's", async () => {
    const { machine, places, at } = await fakeMachine();
    putProgram(at('cache/nats-server/nats-server'));
    const system = putProgram(at('usr/sbin/nats-server'));
    expect(findProgram('nats-server', places, machine)).toBe(system);
  });

  test("on macOS, Chrome for Testing is preferred to the person's own browser", async () => {
    const { machine, places, at } = await fakeMachine({ platform: 'darwin' });
    const app = (folder, name) => putProgram(at(`${folder}/${name}.app/Contents/MacOS/${name}`));
    app('Applications', 'Google Chrome');
    const downloaded = app('cache/chromium', 'Google Chrome for Testing');
    expect(findProgram('chromium', places, machine)).toBe(downloaded);
  });

  test('Edge is found with only the variables that an MCP client passes on', async () => {
    const { machine, places, at } = await fakeMachine({ platform: 'win32' });
    machine.env.SYSTEMDRIVE = at('C:');
    const edge = putProgram(at('C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe'));
    expect(findProgram('chromium', places, machine)).toBe(edge);
  });

  test('a snap is the last resort, and is given by the link that starts it', async () => {
    const { machine, places, at } = await fakeMachine();
    putProgram(at('usr/bin/chromium-browser'), 'exec /snap/bin/chromium "$@"');
    expect(findProgram('chromium', places, machine)).toBeUndefined();

    putFile(at('snap/bin/README'), '');
    symlinkSync(putProgram(at('usr/bin/snap')), at('snap/bin/chromium'));
    expect(findProgram('chromium', places, machine)).toBe(at('snap/bin/chromium'));

    const downloaded = putProgram(at('cache/chromium/chrome'));
    expect(findProgram('chromium', places, machine)).toBe(downloaded);
  });

  test('a missing program is reported with a command that runs from a clone', async () => {
    const { machine, places } = await fakeMachine();
    const attempt = () => requireProgram('chromium', places, machine);
    expect(attempt).toThrow(expect.objectContaining({ code: 'BROWSER_NOT_INSTALLED' }));
    expect(attempt).toThrow(ownScript());
  });
});

describe('with a setting', () => {
  test.each([
    ['usr/bin/chromium', 'usr/lib/chromium/chromium'],
    ['opt/google/chrome-beta/google-chrome-beta', 'opt/google/chrome-beta/chrome'],
    ['opt/microsoft/msedge/microsoft-edge', 'opt/microsoft/msedge/msedge'],
  ])('a link to the launcher %s gives %s', async (launcher, program) => {
    const { machine, places, at } = await fakeMachine();
    putProgram(at(program));
    symlinkSync(putProgram(at(launcher)), at('browser'));
    expect(findProgram('chromium', { ...places, chromium: at('browser') }, machine)).toBe(at(program));
  });

  test.each(['mine', '~/usr/bin/mine'])("%s names a script of the person's own, which is kept", async (chromium) => {
    const { machine, places, at } = await fakeMachine();
    putProgram(at('usr/lib/chromium/chromium'));
    const script = putProgram(at('usr/bin/mine'));
    expect(findProgram('chromium', { ...places, chromium }, machine)).toBe(script);
  });

  test.each(['nowhere', 'usr', 'notes.txt'])('%s, which is no program, never falls back', async (path) => {
    const { machine, places, at } = await fakeMachine();
    putProgram(at('usr/sbin/nats-server'));
    putFile(at('notes.txt'), '');
    const attempt = () => findProgram('nats-server', { ...places, natsServer: at(path) }, machine);
    expect(attempt).toThrow(expect.objectContaining({ code: 'BROWSER_NOT_INSTALLED' }));
    expect(attempt).toThrow(/PORTHOLE_NATS_SERVER.*porthole install/);
  });
});
