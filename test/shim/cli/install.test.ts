// @module-tag linux
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { install } from '../../../shim/cli/install/install.ts';
import { newUser } from '../../support/command.ts';
import { fakeMachine, NATS_SUMS } from '../../support/fake-machine.ts';
import { putProgram } from '../../support/files.ts';

const pageLoads = () => Promise.resolve({ status: 'ok', detail: 'loaded' } as const);

function captureOutput(): () => string {
  const lines: unknown[] = [];
  const keep = (line: unknown) => lines.push(line) > 0;
  vi.spyOn(console, 'log').mockImplementation(keep);
  vi.spyOn(console, 'error').mockImplementation(keep);
  vi.spyOn(process.stdout, 'write').mockImplementation(keep);
  onTestFinished(() => void vi.restoreAllMocks());
  return () => lines.join('\n');
}

test('with no terminal and no --yes, it prints the plan, does nothing and fails', async () => {
  const { machine, places } = await fakeMachine();
  const output = captureOutput();
  expect(await install({ yes: false }, machine)).toBe(false);
  expect(output()).toMatch(/chromium \(about \d+ MB\)\n +download Chrome for Testing.*install --yes/s);
  expect(existsSync(places.cache)).toBe(false);
});

test('with --yes it goes ahead, and a missing bubblewrap is only a warning', async () => {
  const { machine } = await fakeMachine({ isSuperuser: false });
  const output = captureOutput();
  expect(await install({ yes: true }, machine, pageLoads)).toBe(true);
  expect(output()).toMatch(/Downloading.*Warning: bubblewrap is not installed.*Ready/s);
});

test('for root with no sandbox it offers process isolation, which --yes does not choose', async () => {
  const { machine, at } = await fakeMachine({ isSuperuser: true });
  const output = captureOutput();
  expect(await install({ yes: true }, machine, pageLoads)).toBe(true);
  expect(output()).toMatch(/no browser starts.*config set isolation process/s);
  expect(output()).not.toContain('Ready');
  expect(existsSync(at('home/settings.json'))).toBe(false);
});

test('a program that cannot be had is a failure that says what was tried and what to do', async () => {
  const { machine, files } = await fakeMachine();
  files[NATS_SUMS] = undefined;
  const output = captureOutput();
  expect(await install({ yes: true }, machine)).toBe(false);
  expect(output()).toMatch(/BROWSER_NOT_INSTALLED: nats-server.*HTTP 404.*PORTHOLE_NATS_SERVER/s);
});

test('with nothing to do it says so in one line, without asking', () => {
  const result = newUser().porthole(['install'], { PORTHOLE_ISOLATION: process.env.PORTHOLE_ISOLATION ?? '' });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Ready.*\n$/) });
});

test('it fails, and never says "Ready", if the browser does not start', () => {
  const { home, porthole } = newUser();
  const dying = '[ "$1" = --version ] && echo Chromium 150.0.1.2 && exit; echo "FATAL: No usable sandbox!" >&2; exit 1';
  const PORTHOLE_CHROMIUM = putProgram(join(home, 'chrome'), dying);
  expect(porthole(['install'], { PORTHOLE_CHROMIUM, PORTHOLE_ISOLATION: 'process' })).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^No page loads.*denies it user namespaces.*doctor/s),
  });
});

test('a setting that names no program is not installed around', () => {
  const result = newUser().porthole(['install'], { PORTHOLE_CHROMIUM: '/nowhere' });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('PORTHOLE_CHROMIUM is "/nowhere"') });
});
