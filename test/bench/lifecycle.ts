// What suspending, the pool and the simulator cost.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { newProject } from '../support/host.ts';
import { median, rounded, timed } from '../support/measure.ts';
import { chromiumsOf, cpuTicksOf } from '../support/processes.ts';
import { serve } from '../support/site.ts';

const BUSY_PAGE = '<h1>Busy</h1><script>setInterval(() => (document.title = Date.now()), 4)</script>';

test('a call that wakes its browser, and a browser that sleeps', async () => {
  const site = await serve({ '/': BUSY_PAGE });
  const project = newProject({ PORTHOLE_SUSPEND_MS: '300' });
  const agent = await project.agent();
  await agent.goto(site.url);
  const [waking, awake] = [[], []];
  for (let round = 0; round < 15; round += 1) {
    await expect.poll(agent.state).toBe('suspended');
    waking.push(await timed(() => agent.call('snapshot')));
    awake.push(await timed(() => agent.call('snapshot')));
  }

  await expect.poll(agent.state).toBe('suspended');
  const browser = chromiumsOf((await project.status()).pid);
  const ticks = () => browser.reduce((sum, pid) => sum + cpuTicksOf(pid), 0);
  const before = ticks();
  await sleep(5_000);
  console.table({
    'snapshot, awake (ms)': rounded(median(awake)),
    'snapshot, waking (ms)': rounded(median(waking)),
    'CPU in 5 s of suspension (ms)': 10 * (ticks() - before),
  });
});

test('a first page from the pool, and from a cold browser', async () => {
  const site = await serve({ '/': '<h1>Page</h1>' });
  const [cold, pooled] = [[], []];
  for (let round = 0; round < 5; round += 1) {
    const project = newProject();
    const [first, second] = await Promise.all(['a', 'b'].map((name) => project.agent(['--workspace', name])));
    await Promise.all([first.state(), second.state()]);
    cold.push(await timed(() => first.goto(site.url)));
    await expect.poll(async () => (await project.status()).spare).toBe('ready');
    pooled.push(await timed(() => second.goto(site.url)));
    await project.porthole('stop');
  }
  console.table({
    'first page, cold (ms)': rounded(median(cold)),
    'first page, from the pool (ms)': rounded(median(pooled)),
    'pool / cold': rounded(median(pooled) / median(cold), 2),
  });
});

test('the simulator', async () => {
  let summary;
  const simulate = async () =>
    JSON.parse((await newProject().porthole('sim', '--seed', '1', '--runs', '200', '--json')).stdout);
  const tookMs = await timed(async () => (summary = await simulate()));
  expect(summary.violations).toBe(0);
  console.table({
    steps: summary.steps,
    'steps a second, with its start': Math.round((1000 * summary.steps) / tookMs),
  });
});
