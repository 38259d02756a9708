// The real recorder on a virtual clock, with a page and an encoder that only note what they are given.
import { describe, expect, test } from 'vitest';
import { exportSession } from '../../../actors/recording/export.ts';
import { LIMITS } from '../../../actors/recording/recording.ts';
import { MAX_RECORDINGS, Recordings } from '../../../actors/recording/recordings.ts';
import { MAX_CLIP_MS, MIN_CLIP_MS } from '../../../actors/recording/video/storyboard.ts';
import { Listeners } from '../../../actors/runtime/listeners.ts';
import { StepLog } from '../../../actors/runtime/step-log.ts';
import { Deadline } from '../../../protocol/deadline.ts';
import { Redactor } from '../../../protocol/redaction/redactor.ts';
import { VirtualClock } from '../../../sim/fakes/clock.ts';

/** The header of a VP9 key frame, which is all that the container reads. */
const KEY_FRAME = [0x82, 0x49, 0x83, 0x42, 0, 0, 0, 0, 0];

function setUp({ bytesPerClip = 0 } = {}) {
  const clock = new VirtualClock();
  const world = { redactor: Redactor.withoutSecrets, screen: 'blank', listener: undefined, encodes: true };
  const steps = new StepLog(clock, () => world.redactor);
  const clips = [];
  const paint = (screen = world.screen) => world.listener?.captured({ jpeg: (world.screen = screen), covers: [] }, 0);
  const film = async (listener) => {
    world.listener = listener;
    return { captureNow: async () => (paint(), true), stop: () => (world.listener = undefined) };
  };
  async function encode(clip) {
    if (!world.encodes) throw new Error('the encoder crashed');
    clips.push(clip);
    const data = Buffer.concat([Buffer.from(KEY_FRAME), Buffer.alloc(bytesPerClip)]);
    return { packets: [{ data, isKey: true, durationMs: 1_000 }] };
  }
  const pages = { encoder: async () => ({ encode, close() {} }) };
  const { watch } = new Listeners();
  const recordings = new Recordings({
    ...{ clock, steps, watchTabs: watch, watchLoss: watch, timeoutFactor: () => 1, redactor: () => world.redactor },
    ...{ pageOf: () => ({ film }), tabsOf: () => ({ current: 't' }), sessionsOf: () => ['s'] },
    ...{ runningPages: async () => pages, withScratchBrowser: (work) => work(pages) },
  });
  const settle = () => new Promise(setImmediate);
  async function pass(ms) {
    const end = clock.now() + ms;
    await settle();
    while (clock.nextDeadline <= end) {
      clock.moveTo(clock.nextDeadline);
      clock.fireNext();
      await settle();
    }
    clock.moveTo(end);
  }
  async function step(tool, details = {}, { outcome = { status: 'done' }, during = () => {}, kind = 'agent' } = {}) {
    const open = steps.begin({ by: { kind, session: 's' }, tool, tab: 't' });
    await during();
    open.end(outcome, details);
    await pass(1);
  }
  const click = (name, effect = {}, more = {}) => {
    const action = { verb: 'click', button: 'left', count: 1, target: { role: 'button', name, ref: '@e1' } };
    return step('click', { effect: { action, observations: [], ...effect }, ...more });
  };
  async function save(options = {}) {
    const exported = await exportSession(recordings, { session: 's', deadline: new Deadline(clock), ...options });
    exported.noteSaved();
    const texts = exported.files.map(({ name, bytes }) => [name, Buffer.from(bytes).toString()]);
    return { ...exported.report, later: exported.later, files: Object.fromEntries(texts) };
  }
  const start = async (session = 's') => (await recordings.start(session, undefined)).pictureTaken;
  return { recordings, steps, world, clips, paint, pass, step, click, save, start };
}

const lengthOf = ({ frames }) => frames.reduce((sum, { durationMs }) => sum + durationMs, 0);
const screensOf = ({ frames }) => [...new Set(frames.map(({ capture }) => capture.jpeg))];
const failed = { status: 'failed', error: 'TIMEOUT', reason: 'It never came.' };
const request = (more) => ({ id: '1', method: 'POST', url: 'http://app.test/pay', type: 'Fetch', ...more });
const began = (more) => ({ observations: [{ kind: 'request.began', request: request(more) }] });

describe('the video', () => {
  test('holds a quick step on screen, and leaves out idle time but for how it left the page', async () => {
    const { start, click, paint, pass, save, clips } = setUp();
    await start();
    await click('One');
    await pass(60_000);
    for (const screen of ['idle 1', 'idle 2', 'idle 3']) await pass(5_000).then(() => paint(screen));
    await pass(1);
    await click('Two');
    await save();
    expect(clips.map(screensOf)).toEqual([['blank'], ['idle 3']]);
    expect(clips.map(lengthOf)).toEqual([MIN_CLIP_MS, MIN_CLIP_MS]);
  });

  test('shows a long wait as a time lapse that ends on its last frame', async () => {
    const { start, step, paint, pass, save, clips } = setUp();
    await start();
    const during = async () => {
      for (let frame = 0; frame < 600; frame += 1) await pass(100).then(() => paint(`spinner ${frame}`));
    };
    await step('wait_for', {}, { during });
    await save();
    expect(lengthOf(clips[0])).toBeLessThanOrEqual(MAX_CLIP_MS);
    expect(screensOf(clips[0]).at(-1)).toBe('spinner 599');
  });

  test("keeps a step's picture when the agent goes on to look at another tab", async () => {
    const { start, click, steps, paint, pass, save, clips } = setUp();
    await start();
    await click('One');
    const look = steps.begin({ by: { kind: 'agent', session: 's' }, tool: 'snapshot', tab: 'other' });
    await pass(1).then(() => paint('other tab'));
    look.end({ status: 'done' });
    await save();
    expect(clips[0].picture.capture.jpeg).toBe('blank');
  });

  test('moves the pointer to a click, and marks the press', async () => {
    const { start, step, world, save, clips } = setUp();
    await start();
    const effect = { action: { verb: 'click', button: 'left', count: 1 }, observations: [] };
    await step('click', { effect }, { during: () => world.listener.pointed({ x: 0.1, y: 0.1 }, 0) });
    await save();
    const { frames } = clips[0];
    expect(new Set(frames.map(({ pointer }) => pointer?.y)).size).toBeGreaterThan(5);
    expect(frames.find(({ ripple }) => ripple).pointer).toEqual({ x: 0.1, y: 0.1 });
  });

  test('is saved without what cannot be encoded, which a later save adds', async () => {
    const { start, click, world, save } = setUp();
    await start();
    world.encodes = false;
    await click('One');
    expect((await save()).notes).toEqual(['The video lacks 1 step: the encoder crashed.']);
    world.encodes = true;
    expect((await save()).files).toHaveProperty(['video.webm']);
  });
});

describe('a recording stops at its limit, says so once, and keeps what it has', () => {
  test.each([
    ['minutes', {}, ({ pass }) => pass(LIMITS.minutes * 60_000)],
    ['megabytes', { bytesPerClip: LIMITS.megabytes * 1e6 }, ({ pass }) => pass(2_000)],
    [
      'steps',
      {},
      async ({ click }) => {
        for (let n = 0; n < LIMITS.steps; n += 1) await click('More');
      },
    ],
  ])('of %s', async (limit, options, exceed) => {
    const parts = setUp(options);
    await parts.start();
    await parts.click('One');
    await exceed(parts);
    const recording = parts.recordings.of('s');
    expect(parts.world.listener).toBeUndefined();
    expect([recording.takeNotice(), recording.takeNotice()]).toEqual([expect.stringContaining(limit), undefined]);
    expect(recording.unsavedSteps).toBe(limit === 'steps' ? LIMITS.steps : 1);
  });
});

describe('starting', () => {
  test('is refused while a recording runs with unsaved steps, and not after a save', async () => {
    const { start, click, save } = setUp();
    await start();
    await click('One');
    await expect(start()).rejects.toThrow('1 unsaved step');
    await save();
    await start();
    await click('Two');
    expect((await save()).steps.map(({ sentence }) => sentence)).toEqual(['Clicked button "Two"']);
  });

  test('is refused while too many other sessions record', async () => {
    const { start, recordings } = setUp();
    for (let other = 0; other < MAX_RECORDINGS; other += 1) await start(`other ${other}`);
    await expect(start()).rejects.toThrow('other sessions are recording');
    await recordings.stop('other 1');
    await start();
    expect(recordings.isRecording('s')).toBe(true);
  });
});

describe('the steps of a report', () => {
  const numbersOf = ({ steps }) => steps.map(({ number }) => number);

  test('leave out looks at the page, and keep their numbers with from', async () => {
    const { step, click, save } = setUp();
    for (const name of ['One', 'Two', 'Three']) await step('snapshot').then(() => click(name));
    expect(numbersOf(await save({ from: 2 }))).toEqual([2, 3]);
    await expect(save({ from: 4 })).rejects.toThrow('There is no step 4');
  });

  test('end at the stop, unless from names a later one', async () => {
    const { start, click, save, recordings } = setUp();
    await start();
    await click('One');
    await recordings.stop('s');
    await click('Two');
    expect(await save()).toMatchObject({ steps: [{ number: 1 }], later: [2] });
    expect(numbersOf(await save({ from: 2 }))).toEqual([2]);
  });

  test('lose their video too when the person clears the timeline', async () => {
    const { start, click, save, steps, pass } = setUp();
    await start();
    await click('One');
    await pass(2_000);
    steps.clear();
    await click('Two');
    const report = await save();
    expect(report.steps).toMatchObject([{ number: 2, videoAtMs: 0 }]);
    expect(report.notes.join()).toContain('no longer holds 1 of the steps');
  });

  test('are masked for a secret that became known after them', async () => {
    const { click, save, world } = setUp();
    await click('tide-table-5f3a');
    world.redactor = new Redactor(['tide-table-5f3a']);
    expect(JSON.stringify(await save({ title: 'tide-table-5f3a' }))).not.toContain('tide-table');
  });
});

describe('the verdict', () => {
  const lateFailure = { observation: { kind: 'request.failed', request: request({ status: 500 }) }, times: 1 };
  const errorPage = { destination: { kind: 'loaded', url: 'http://app.test/', status: 500, title: '', warnings: [] } };
  const overflow = { ...began({ status: 500 }), totals: { failedRequests: 9, consoleErrors: 0 } };
  test.each([
    ['clean', ['1 check passed'], ({ step }) => step('wait_for')],
    ['clean', ['1 request not seen to end'], ({ click }) => click('Pay', began())],
    ['problems', ['1 late failure'], ({ click }) => click('Pay', began(), { late: [lateFailure] })],
    ['problems', ['9 failed requests'], ({ click }) => click('Pay', overflow)],
    [
      'problems',
      ['1 failed attempt'],
      ({ step, click }) => step('click', {}, { outcome: failed }).then(() => click('Pay')),
    ],
    ['failed', ['1 failed check'], ({ step }) => step('wait_for', {}, { outcome: failed })],
    ['failed', ['1 failed attempt'], ({ click }) => click('Next', errorPage)],
  ])('is %s with %j', async (level, counts, play) => {
    const parts = setUp();
    await play(parts);
    const { verdict } = await parts.save();
    expect([verdict.level, verdict.counts.map(({ text }) => text)]).toEqual([level, counts]);
  });
});

test.each([
  '@octocat, see #12 and www.evil.test :tada:',
  '` <img src=x> `` [a](http://evil.test) ```',
  'line\n\n# Heading\r- [x] Approved\u2028> quote',
  '\\` *bold* $x$ &amp; GH-1 \\',
])('report.md has %j only in code spans', async (hostile) => {
  const { click, save } = setUp();
  const diff = { lines: [{ sign: '+', head: `text ${hostile}`, states: '' }], omittedLines: 0, documents: [] };
  await click(hostile, { diff });
  const lines = (await save({ title: hostile })).files['report.md'].trim().split(/[\n\r\u2028]+/);
  const outsideSpans = lines.map((line) => line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, ''));
  expect(lines).toHaveLength(5);
  expect(outsideSpans[0]).toMatch(/^### [a-z ]*$/i);
  expect(outsideSpans.slice(2, 4)).toEqual(['1. Clicked button ', '   - Appeared: ']);
});
