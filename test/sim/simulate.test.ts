import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { must, play, simulate } from '../../sim/index.ts';
import { newProject } from '../support/host.ts';

test('every rule holds in a seeded simulation, which reaches every state and transition', async () => {
  const { stdout } = await newProject().porthole('sim', '--seed', '1', '--runs', '600');
  expect(stdout).toMatch(/every rule held.*\nReached (\d+) of \1 states\.\nReached (\d+) of \2 transitions\./);
}, 300_000);

test('the rules hold with other timings too', async () => {
  const timings = { suspendMs: 700, destroyMs: 4_000, pickMs: 9_000, touchMs: 100 };
  expect((await simulate({ seed: 2, runs: 25, timings })).failure).toBeUndefined();
});

test('one seed gives one digest, on any number of threads, and another seed gives another', async () => {
  const { porthole } = newProject();
  const { status, stdout } = await porthole('sim', '--seed', '7', '--runs', '80', '--json');
  const { steps, digest } = await simulate({ seed: 7, runs: 80 });

  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toEqual({ runs: 80, steps, violations: 0, digest });
  expect((await simulate({ seed: 8, runs: 2 })).digest).not.toBe((await simulate({ seed: 7, runs: 2 })).digest);
});

test('a scripted scenario gives the timeline of the rules', async () => {
  const call = { do: 'call', workspace: 'shop', agent: 'first', tool: 'navigate' };
  const { timeline } = await play([call, { do: 'wait', ms: 60_000 }, call]);
  const changes = timeline.flatMap((line) => /^ *(\S+) +browser b\w+ is (\w+)/.exec(line)?.slice(1).join(' ') ?? []);

  expect(changes).toEqual([
    '0.000 launched',
    '0.400 ready',
    '10.410 frozen',
    '60.000 thawed',
    '70.015 frozen',
    '360.015 destroyed',
  ]);
});

test("a host app's own invariant is checked, and named when it breaks", async () => {
  const oneTab = {
    name: 'One tab is enough',
    watch: (world) => ({ afterStep: () => must((world.browserOf('shop')?.pages.length ?? 0) < 2, () => 'two tabs') }),
  };
  const { failure } = await simulate({ seed: 1, runs: 50, shrink: false, invariants: [oneTab] });
  expect(failure).toMatchObject({ invariant: 'One tab is enough', message: 'two tabs' });
});

test('a failure shrinks to a few actions, which its path and `play` both repeat', async () => {
  const reopens = { panel: (chart) => chart.provide({ guards: { personClosedIt: () => false } }) };
  const { failure } = await simulate({ seed: 1, runs: 150, patches: reopens });
  expect(failure.actions.length).toBeLessThan(12);
  expect(failure.timeline.join('\n')).toMatch(/> closePanel[^]*> call \d+/);

  const again = await simulate({ seed: 1, runs: 1, path: failure.path, patches: reopens });
  expect(again.failure.timeline).toEqual(failure.timeline);
  expect((await play(failure.actions, { patches: reopens })).failure.message).toBe(failure.message);
  expect((await play(failure.actions)).failure).toBeUndefined();
});

test("the manual's example runs", async () => {
  const example = fileURLToPath(new URL('../../docs/examples/simulation.mjs', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [example]);
  expect(stdout).toMatch(/2\.410 .* is frozen[^]*BROWSER_RESTARTED[^]*Every rule held/);
});
