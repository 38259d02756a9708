import { describe, expect, test } from 'vitest';
import { MAX_STEP_LOG_CHARS, MAX_STEPS, StepLog } from '../../../actors/runtime/step-log.ts';
import { EnteredSecrets } from '../../../protocol/redaction/entered-secrets.ts';

const ANN = { kind: 'agent', session: 'ann' };
const DONE = { status: 'done' };
const SECRET = 'tide-Table-5f3a';

function setUp() {
  const world = { now: 0, secrets: new EnteredSecrets() };
  const log = new StepLog({ now: () => world.now }, () => world.secrets?.redactor);
  const add = (start = {}, details = {}) => log.begin({ by: ANN, tool: 'click', ...start }).end(DONE, details);
  const loseBrowser = () => {
    log.seal(world.secrets.redactor);
    world.secrets = undefined;
  };
  return { world, log, add, loseBrowser };
}

test('a listener hears of the start and the end of a step', () => {
  const { world, log } = setUp();
  const heard = [];
  log.watch((change, { n, outcome, tookMs }) => heard.push([change, n, outcome.status, tookMs]));
  const step = log.begin({ by: ANN, tool: 'click' });
  world.now = 30;
  step.end(DONE);
  expect(heard).toEqual([
    ['began', 1, 'running', 0],
    ['ended', 1, 'done', 30],
  ]);
});

test("a session's steps include its tasks' and the person's", () => {
  const { log, add } = setUp();
  for (const by of [ANN, { ...ANN, session: 'bob' }, { ...ANN, kind: 'task', task: 'r1' }, { ...ANN, kind: 'person' }])
    add({ by });
  expect(log.of('ann').map(({ n }) => n)).toEqual([1, 3, 4]);
  expect(log.of('ann', 2).map(({ n }) => n)).toEqual([3, 4]);
});

test('details that come after a step has ended can be waited for', async () => {
  const { log, add } = setUp();
  add();
  log.amendLater(1, new Promise((resolve) => setImmediate(resolve, { target: '#late' })));
  expect(log.get(1).target).toBeUndefined();
  await log.amended();
  expect(log.get(1).target).toBe('#late');
});

test('a step that was handed over is ended only by its new handle', () => {
  const { log } = setUp();
  const call = log.begin({ by: ANN, tool: 'run' });
  const task = call.handOver();
  call.end(DONE);
  expect(log.get(1).outcome.status).toBe('running');
  task.end(DONE);
  expect(log.get(1).outcome.status).toBe('done');
});

describe('the oldest steps that have ended are dropped', () => {
  test('beyond a number', () => {
    const { log, add } = setUp();
    log.begin({ by: ANN, tool: 'run' });
    for (let count = 0; count < MAX_STEPS + 1; count += 1) add();
    expect([log.all().length, log.dropped, log.all()[0].n, log.all()[1].n]).toEqual([MAX_STEPS, 2, 1, 4]);
  });

  test('beyond a size', () => {
    const { log, add } = setUp();
    const effect = { replay: { value: 'x'.repeat(MAX_STEP_LOG_CHARS / 2.5) } };
    for (let count = 0; count < 3; count += 1) add({}, { effect });
    expect([log.dropped, log.get(1)]).toEqual([1, undefined]);
  });
});

describe('a secret is masked', () => {
  test('in a step that was read before the secret was entered', () => {
    const { world, log, add } = setUp();
    add({ target: `a ${SECRET}` });
    log.get(1);
    world.secrets.enter('password', SECRET);
    expect(log.get(1).target).toBe('a [masked]');
  });

  test('after its browser has gone', () => {
    const { world, log, add, loseBrowser } = setUp();
    add({}, { effect: { notes: [SECRET] } });
    world.secrets.enter('password', SECRET);
    loseBrowser();
    expect(log.get(1).effect.notes).toEqual(['[masked]']);
  });

  test('in a step that ends after its browser', () => {
    const { world, log, loseBrowser } = setUp();
    const step = log.begin({ by: ANN, tool: 'click' });
    world.secrets.enter('password', SECRET);
    loseBrowser();
    step.end({ status: 'failed', error: 'TIMEOUT', reason: SECRET });
    expect(log.get(1).outcome.reason).toBe('[masked]');
  });

  test('but not a start of it that the person typed on the way', () => {
    const { world, log, add } = setUp();
    add({ target: 'tide-Table' });
    world.secrets.enter('password', 'tide-Table');
    log.get(1);
    world.secrets.enter('password', SECRET);
    expect(log.get(1).target).toBe('tide-Table');
  });

  test('but not an enum that equals it', () => {
    const { world, log, add } = setUp();
    add({ target: 'click' });
    world.secrets.enter('password', 'click');
    expect(log.get(1)).toMatchObject({ tool: 'click', target: '[masked]' });
  });
});
