import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RunRecord } from '../../../actors/run/record.ts';
import { Runs } from '../../../actors/run/runs.ts';
import { MAX_STEPS } from '../../../machines/run.ts';
import { newProject } from '../../support/host.ts';
import { calls, scriptedModel } from '../../support/model.ts';
import { serve } from '../../support/site.ts';

test('a run asks, survives its model and its wait, is aborted, and is never taken up by the next host', async () => {
  const [site, model] = await Promise.all([serve({ '*': '<p>Invoice 7</p><button>Pay</button>' }), scriptedModel()]);
  const project = newProject(model.env);
  const agent = await project.agent(['--tools', 'all']);
  await agent.goto(site.url);

  const words = '  The "second" one,\n— ask Zoë ';
  model.play(calls('ask_user', { question: 'Which?' }), calls('ask_user', { question: 'Sure?' }), 'That one.');
  const { run_id, clarify_id, question } = await agent.json('run', { task: 'Find the invoice' });
  expect(question).toBe('Which?');
  await expect(agent.call('run', { task: 'Another' })).rejects.toThrow(new RegExp(`^TAB_BUSY.*${run_id}`));
  const second = await agent.json('respond', { run_id, clarify_id, answer: words });
  expect(model.results()).toEqual([words]);
  await expect(agent.call('respond', { run_id, clarify_id, answer: 'Late' })).rejects.toThrow(/^STALE_QUESTION/);
  const done = await agent.json('respond', { run_id, clarify_id: second.clarify_id, answer: 'Yes' });
  expect(done).toMatchObject({ status: 'completed', result: 'That one.' });

  const busy = { status: 429, headers: { 'retry-after': '0.01' }, message: 'Slow down' };
  model.play(
    busy,
    calls('fly'),
    calls('get_text', '{"selector": '),
    calls('get_text', { colour: 1 }),
    calls('run'),
    'Still here.',
  );
  expect((await agent.json('run', { task: 'Stumble' })).result).toBe('Still here.');
  expect(model.results().map((said) => said.split(':')[0])).toEqual(Array(4).fill('INVALID_ARGUMENT'));

  model.play({ status: 401, message: `Incorrect key ${model.key}` });
  const { error } = await agent.json('run', { task: 'Fail' });
  expect(error).toMatch(/^MODEL_FAILED.*401.*Incorrect key \[the key\].*PORTHOLE_MODEL_KEY/);
  await expect(agent.call('extract', { task: 'Any', output_schema: { type: 'numbr' } })).rejects.toThrow(
    /^INVALID_ARGUMENT: output_schema/,
  );

  model.play(calls('get_text'), calls('wait_for', { text: 'Never', timeout: 60_000 }));
  const slow = await agent.json('run', { task: 'Wait', timeout_seconds: 0 });
  await expect.poll(async () => (await agent.json('status', { run_id: slow.run_id })).steps).toHaveLength(2);
  expect(await agent.json('abort', { run_id: slow.run_id })).toMatchObject({
    status: 'aborted',
    steps: [{ tool: 'browser_get_text', outcome: 'done' }, { outcome: 'interrupted' }],
  });

  model.play(calls('get_text'));
  const cut = await agent.json('run', { task: 'Be cut off', wait: false });
  const journal = async () => (await project.porthole('journal')).stdout;
  await expect.poll(journal).toMatch(new RegExp(`${cut.run_id}.*step.ended`));
  process.kill((await project.status()).pid, 'SIGKILL');
  await expect
    .poll(() => agent.json('status', { run_id: cut.run_id }))
    .toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/none was repeated/),
      steps: [{ tool: 'browser_get_text' }],
    });
  expect(
    (await agent.json('status'))
      .map(({ status }) => status)
      .sort()
      .join(),
  ).toBe('aborted,completed,completed,failed,failed');
  expect(model.requests).toHaveLength(2);

  const log = join(project.home, 'host.log');
  const told = await Promise.all([journal(), project.porthole('status', '--json'), project.porthole('config', 'get')]);
  const kept = JSON.stringify([told, statSync(log, { throwIfNoEntry: false }) && readFileSync(log, 'utf8')]);
  expect(kept).not.toMatch(new RegExp(`${model.key}|Invoice|Zoë|Which|Stumble`));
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

test("the last 50 runs of a workspace are kept, with any that still goes on, and none is another's to see", () => {
  const runs = new Runs();
  runs.add(new RunRecord('live', 'shop'));
  for (let n = 0; n < 60; n += 1) runs.add(Object.assign(new RunRecord(`r${n}`, 'shop'), { status: 'completed' }));
  expect(runs.of('shop').map(({ id }) => id)).toEqual(['live', ...Array.from({ length: 50 }, (_, n) => `r${n + 10}`)]);
  expect(() => runs.require('r59', 'blog')).toThrow(/has no run/);
});
