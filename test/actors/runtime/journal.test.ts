import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Journal, MAX_ENDED_ACTORS, MAX_HISTORY_RECORDS } from '../../../actors/runtime/journal/journal.ts';
import { replayJournal } from '../../../actors/runtime/journal/replay.ts';
import { VirtualClock } from '../../../sim/fakes/clock.ts';
import { MemoryStore } from '../../../sim/fakes/store.ts';

/** A journal, and a pen that counts clients into the host chart. */
function newJournal() {
  const [store, clock, reports] = [new MemoryStore(), new VirtualClock(), []];
  const journal = new Journal(store, clock, (what) => reports.push(what));
  const pen = journal.begin('host.main', undefined, { value: 'unneeded', context: { reasons: 0 } });
  let reasons = 0;
  const join = () => pen.event({ type: 'client.joined' }, { value: 'needed', context: { reasons: (reasons += 1) } });
  const lines = () => store.disk.histories.get('host.main');
  return {
    store,
    clock,
    reports,
    journal,
    join,
    lines,
    replayed: async () => (await replayJournal(lines()))['host.main'],
  };
}

test('a long history is cut at a checkpoint, and still replays', async () => {
  const { join, lines, replayed } = newJournal();
  for (let n = 0; n < 2_500; n += 1) join();

  expect(lines().length).toBeLessThanOrEqual(MAX_HISTORY_RECORDS);
  expect(JSON.parse(lines()[0]).type).toBe('checkpoint');
  expect(await replayed()).toMatchObject({ context: { reasons: 2_500 }, incomplete: false });
});

test('a failed append becomes a gap, and then a checkpoint', async () => {
  const { store, clock, reports, journal, join, lines, replayed } = newJournal();
  store.disk.isFull = true;
  join();
  store.disk.isFull = false;
  join();
  await journal.flushed();
  expect(await replayed()).toMatchObject({ context: { reasons: 0 }, incomplete: true });

  clock.fireNext();
  expect(lines().map((line) => JSON.parse(line).type)).toEqual(['started', 'event', 'gap', 'checkpoint']);
  expect(await replayed()).toMatchObject({ context: { reasons: 2 }, incomplete: false });
  expect(reports).toEqual(['The journal cannot be written']);
});

test('only so many ended actors are remembered', () => {
  const { store, journal } = newJournal();
  const state = { value: 'closed', context: {} };
  for (let n = 0; n < 500; n += 1) journal.begin(`tab.t${n}`, undefined, state).ended(state);
  expect(store.disk.histories.size).toBe(MAX_ENDED_ACTORS + 1);
});

describe('a journal of version 1 with handoffs, whose events the charts no longer have', () => {
  const records = readFileSync(new URL('../../fixtures/journal-v1-handoffs.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const replay = (some) => replayJournal(some.map((record) => JSON.stringify(record)));

  test('replays to the states that its host recorded', async () => {
    const states = await replay(records.filter(({ type }) => type !== 'ended'));
    const ends = records.filter(({ type }) => type === 'ended');
    expect(ends).toHaveLength(3);
    for (const { actor, state } of ends) expect(states[actor]).toEqual({ ...state, ended: false, incomplete: false });
  });

  test('does not take a call that collected a hand-back for a new request', async () => {
    const control = records.filter(({ actor }) => actor.startsWith('control.'));
    const beforeTaking = control.slice(
      0,
      control.findIndex(({ event }) => event?.type === 'person.took'),
    );
    expect((await replay(beforeTaking))[control[0].actor].value).toEqual({ shared: 'quiet' });
  });

  test('opens at a checkpoint in a state that has gone', async () => {
    const end = records.find(({ type, actor }) => type === 'ended' && actor.startsWith('control.'));
    const state = { ...end.state, value: { shared: 'justHandedBack' } };
    expect((await replay([{ ...end, type: 'checkpoint', state }]))[end.actor].value).toEqual({ shared: 'quiet' });
  });
});

describe('a journal of version 1', () => {
  const lines = readFileSync(new URL('../../fixtures/journal-v1.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n');

  test('folds, event by event, to the states that its host recorded', async () => {
    const ends = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === 'ended');
    const states = await replayJournal(lines.filter((line) => JSON.parse(line).type !== 'ended'));
    expect(ends.length).toBeGreaterThan(8);
    for (const { actor, state } of ends) expect(states[actor]).toMatchObject({ ...state, incomplete: false });
  });

  test.each([
    ['{"v":1,"at":17', /line 3: it is not whole JSON/],
    ['{"level":"info"}', /line 3: it is not a record of a Porthole journal/],
    ['{"v":99}', /line 3: it has version 99, from a newer Porthole/],
    ['{"v":1,"at":0,"n":0,"actor":"oven.a","type":"gap"}', /line 3: there is no chart "oven"/],
    ['{"v":1,"at":0,"n":1,"actor":"host.main","type":"event","event":{"type":"bake"}}', /line 3: .*no such event/],
  ])('names the line %s', (line, error) => expect(replayJournal(lines.toSpliced(2, 0, line))).rejects.toThrow(error));

  test('with any one value damaged, either replays or names a line', async () => {
    const property = fc.asyncProperty(fc.nat(lines.length - 1), fc.nat(), fc.jsonValue(), async (at, pick, value) => {
      const record = JSON.parse(lines[at]);
      record[Object.keys(record)[pick % Object.keys(record).length]] = value;
      const outcome = await replayJournal(lines.with(at, JSON.stringify(record))).then(() => 'replayed', String);
      expect(outcome).toMatch(/^replayed$|^INVALID_ARGUMENT: Cannot replay line \d+/);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
