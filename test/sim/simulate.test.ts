import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { must, play, simulate } from '../../sim/index.ts';
import { newProject } from '../support/host.ts';

test('every rule holds in a seeded simulation, which reaches every state and transition', async () => {
  const { stdout } = await newProject().porthole('sim', '--seed', '1', '--runs', '600');
  expect(stdout).toMatch(/every rule held.*\nReached (\d+) of \1 states\.\nReached (\d+) of \2 transitions\./);
}, 180_000);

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

test("the manual's example runs", async () => {
  const example = fileURLToPath(new URL('../../docs/examples/simulation.mjs', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [example]);
  expect(stdout).toMatch(/2\.410 .* is frozen[^]*BROWSER_RESTARTED[^]*Every rule held/);
});
