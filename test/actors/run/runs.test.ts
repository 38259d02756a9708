import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { startHost } from '../../../actors/host/host.ts';
import { connectHost } from '../../../shim/library/index.ts';
import { RunRecord } from '../../../actors/run/record.ts';
import { Runs } from '../../../actors/run/runs.ts';
import { MAX_STEPS } from '../../../machines/run.ts';
import { newProject } from '../../support/host.ts';
import { abortRuns, calls, scriptedModel } from '../../support/model.ts';
import { sharedSetUp } from '../../support/clean-up.ts';
import { serve } from '../../support/site.ts';

describe('a run', () => {
  let site, model, project, agent;
  sharedSetUp(async () => {
    [site, model] = await Promise.all([serve({ '*': '<p>Invoice 7</p><button>Pay</button>' }), scriptedModel()]);
    project = newProject(model.env);
    agent = await project.agent(['--tools', 'all']);
    await agent.goto(site.url);
  });
  afterEach(() => abortRuns(agent));

  const journal = async () => (await project.porthole('journal')).stdout;
  const askUser = (question) => calls('ask_user', { question });
  const respond = ({ run_id, clarify_id }, answer) => agent.json('respond', { run_id, clarify_id, answer });
  function start(script, args = {}) {
    model.play(...script);
    return agent.json('run', { task: 'Find the receipt', ...args });
  }

  test("relays the model's question, and passes the answer back unchanged", async () => {
    const answer = '  The "second" one,\n— ask Zoë ';
    const run = await start([askUser('Which?'), 'That one.']);
    expect(run.question).toBe('Which?');
    expect(await respond(run, answer)).toMatchObject({ status: 'completed', result: 'That one.' });
    expect(model.results()).toEqual([answer]);
  });

  test('keeps other runs off its tab', async () => {
    const { run_id } = await start([askUser('Which?')]);
    await expect(agent.call('run', { task: 'Another' })).rejects.toThrow(new RegExp(`^TAB_BUSY.*${run_id}`));
  });

  test('rejects an answer to an earlier question', async () => {
    const first = await start([askUser('Which?'), askUser('Sure?'), 'That one.']);
    const second = await respond(first, 'The second');
    await expect(respond(first, 'Late')).rejects.toThrow(/^STALE_QUESTION/);
    expect((await respond(second, 'Yes')).status).toBe('completed');
  });

  test('retries after a rate limit', async () => {
    const busy = { status: 429, headers: { 'retry-after': '0.01' }, message: 'Slow down' };
    expect((await start([busy, 'Still here.'])).result).toBe('Still here.');
  });

  test.each([
    ['an unknown tool', calls('fly')],
    ['malformed JSON', calls('get_text', '{"selector": ')],
    ['an unknown argument', calls('get_text', { colour: 1 })],
    ['a nested run', calls('run')],
  ])('reports %s to the model, and continues', async (_, step) => {
    expect((await start([step, 'Still here.'])).result).toBe('Still here.');
    expect(model.results()).toEqual([expect.stringMatching(/^INVALID_ARGUMENT:/)]);
  });

  test("fails with the provider's message, and masks the key in it", async () => {
    const { error } = await start([{ status: 401, message: `Incorrect key ${model.key}` }]);
    expect(error).toMatch(/^MODEL_FAILED.*401.*Incorrect key \[the key\].*PORTHOLE_MODEL_KEY/);
  });

  test('does not start with an invalid output schema', async () => {
    const extracting = agent.call('extract', { task: 'Any', output_schema: { type: 'numbr' } });
    await expect(extracting).rejects.toThrow(/^INVALID_ARGUMENT: output_schema/);
  });

  test('continues after its call returns, and can be aborted during a step', async () => {
    const script = [calls('get_text'), calls('wait_for', { text: 'Never', timeout: 60_000 })];
    const { run_id } = await start(script, { timeout_seconds: 0 });
    await expect.poll(async () => (await agent.json('status', { run_id })).steps).toHaveLength(2);
    expect(await agent.json('abort', { run_id })).toMatchObject({
      status: 'aborted',
      steps: [{ tool: 'browser_get_text', outcome: 'done' }, { outcome: 'interrupted' }],
    });
  });

  test('leaves no key, task, question, answer or page text in the journal, log, status or settings', async () => {
    const keyError = { status: 401, message: `Incorrect key ${model.key}` };
    const { run_id } = await respond(await start([calls('get_text'), askUser('Which?'), keyError]), 'Ask Zoë');
    const outputs = await Promise.all([
      journal(),
      project.porthole('status', '--json'),
      project.porthole('config', 'get'),
    ]);
    const log = join(project.home, 'host.log');
    const written = JSON.stringify([outputs, statSync(log, { throwIfNoEntry: false }) && readFileSync(log, 'utf8')]);
    expect(written).toContain(run_id);
    expect(written).not.toMatch(new RegExp(`${model.key}|Invoice|Zoë|Which|receipt`));
  });

  describe('whose host is killed', () => {
    let earlier, interrupted;
    const statuses = async () =>
      Object.fromEntries((await agent.json('status')).map((run) => [run.run_id, run.status]));
    sharedSetUp(async () => {
      await start(['Found.']);
      await start([{ status: 401, message: 'No' }]);
      await start([askUser('Which?')]);
      await abortRuns(agent);
      earlier = await statuses();
      interrupted = (await start([calls('get_text')], { wait: false })).run_id;
      const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 20_000 });
      await waitUntil(async () => new RegExp(`${interrupted}.*step.ended`).test(await journal()));
      process.kill((await project.status()).pid, 'SIGKILL');
      await waitUntil(async () => (await statuses().catch(() => ({})))[interrupted] === 'failed');
    });

    test('is reported by the next host as failed, with its steps', async () => {
      expect(await agent.json('status', { run_id: interrupted })).toMatchObject({
        error: expect.stringMatching(/none was repeated/),
        steps: [{ tool: 'browser_get_text' }],
      });
    });

    test('does not advise repeating a run that completed', async () => {
      const run_id = Object.keys(earlier).findLast((id) => earlier[id] === 'completed');
      expect((await agent.json('status', { run_id })).error).toMatch(/The run completed.*do not repeat it/);
    });

    test('is not resumed', () => {
      expect(model.requests).toHaveLength(2);
    });

    test('does not change the status of earlier runs', async () => {
      expect(await statuses()).toEqual({ ...earlier, [interrupted]: 'failed' });
    });
  });
});

describe('a result that nobody has collected', () => {
  /** Leaves a host with no client, no browser, and one run that has ended unseen. */
  async function leftBehind(timings) {
    const [site, model] = await Promise.all([serve({ '*': '<p>Invoice 7</p>' }), scriptedModel()]);
    const project = newProject(model.env);
    const host = await startHost(
      { env: project.env, timings: { idleExitMs: 2_000, timelineMs: 0, ...timings } },
      'onDemand',
    );
    // Keeps the host for however long the shim takes to start.
    const observer = await connectHost({ env: project.env });
    const agent = await project.agent(['--tools', 'all']);
    await agent.goto(site.url);
    await observer.close();
    model.play('Refunded.');
    const { run_id } = await agent.json('run', { task: 'Refund it', wait: false });
    await expect.poll(async () => (await agent.json('status'))[0].status).toBe('completed');
    await agent.call('window', { action: 'close' });
    await agent.client.close();
    return { host, project, run_id };
  }

  test('keeps its host until it is collected', async () => {
    const { host, project, run_id } = await leftBehind();
    // A second host, with nothing to keep and a longer delay, shows that the first has outlived its own.
    await (
      await startHost({ env: newProject().env, timings: { idleExitMs: 3_000 } }, 'onDemand')
    ).closed;
    expect(JSON.parse((await project.porthole('call', 'status', run_id)).stdout).result).toBe('Refunded.');
    await host.closed;
  });

  test('keeps its host for no longer than resultMs', async () => {
    const { host, project } = await leftBehind({ resultMs: 100 });
    await host.closed;
    expect((await project.status()).pid).toBeNull();
  });
});

test('a run stays within its size whatever it holds, and says that it was cut', () => {
  const record = new RunRecord('r1', 'w1');
  const awkward = '\u0001😀"'.repeat(200_000);
  for (let step = 0; step < MAX_STEPS; step += 1) {
    record.steps.push({ tool: 'x'.repeat(64), outcome: 'running' });
    record.amend({ outcome: 'failed', target: awkward, detail: awkward });
  }
  record.conclude(awkward);
  expect(Buffer.byteLength(JSON.stringify(record.snapshot()))).toBeLessThanOrEqual(256 * 1024);
  expect([record.snapshot().truncated, record.result.isWellFormed()]).toEqual([true, true]);
});

test('the last 50 runs of a workspace are kept, with any still running, and other workspaces cannot see them', () => {
  const runs = new Runs(() => () => {});
  runs.add(new RunRecord('live', 'shop'));
  for (let n = 0; n < 60; n += 1) runs.add(Object.assign(new RunRecord(`r${n}`, 'shop'), { status: 'completed' }));
  expect(runs.of('shop').map(({ id }) => id)).toEqual(['live', ...Array.from({ length: 50 }, (_, n) => `r${n + 10}`)]);
  expect(() => runs.require('r59', 'blog')).toThrow(/has no run/);
});
