import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { createHost } from '../../shim/library/index.ts';
import { newProject } from '../support/host.ts';
import { descendantsOf } from '../support/processes.ts';
import { serve } from '../support/site.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** The host runs in this process, so that its heap can be weighed without its garbage. */
async function hostHere() {
  const site = await serve({
    '*': '<input><button onclick="this.textContent = ++window.n">0</button><script>n = 0</script>',
  });
  const project = newProject();
  const host = await createHost({ env: project.env, timings: { refillMs: 3_600_000 } });
  onTestFinished(() => host.close());
  function footprint() {
    collectGarbage();
    const { heapUsed, external } = process.memoryUsage();
    return {
      heapMiB: Math.round((heapUsed + external) / 2 ** 20),
      handles: readdirSync('/proc/self/fd').length,
      processes: descendantsOf(process.pid).length,
      journalMiB: parseInt(execFileSync('du', ['-sm', join(project.home, 'journal')], { encoding: 'utf8' })),
    };
  }
  return { site, footprint, agent: await project.agent() };
}

function expectFlat(early, late) {
  console.table({ early, late });
  expect(late.heapMiB - early.heapMiB).toBeLessThan(8);
  expect(late.handles - early.handles).toBeLessThan(8);
  expect(late.processes - early.processes).toBeLessThan(3);
  // nats-server gives space back in blocks of 8 MiB.
  expect(late.journalMiB - early.journalMiB).toBeLessThan(18);
}

test('10,000 calls leave memory, handles and disk flat', async () => {
  const { site, agent, footprint } = await hostHere();
  async function work(calls) {
    for (let n = 0; n < calls / 5; n += 1) {
      await (n % 20 ? agent.call('get_text') : agent.goto(`${site.url}/${n}`));
      await agent.call('snapshot');
      await agent.call('click', { selector: 'button' });
      await agent.call('fill', { selector: 'input', value: `${n}` });
      await agent.evaluate('n');
    }
  }
  await work(1_000);
  const early = footprint();
  await work(9_000);
  expectFlat(early, footprint());
}, 900_000);

test('100 browsers that come and go leave memory, handles and disk flat', async () => {
  const { site, agent, footprint } = await hostHere();
  async function cycle(times) {
    for (let n = 0; n < times; n += 1) {
      await agent.goto(site.url);
      await agent.call('window', { action: 'close' });
    }
  }
  await cycle(10);
  const early = footprint();
  await cycle(90);
  expectFlat(early, footprint());
}, 900_000);
