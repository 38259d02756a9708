import { expect, test } from 'vitest';
import { HARMLESS } from '../../sim/mutation/harmless.ts';
import { hunt, survey } from '../../sim/mutation/hunt.ts';
import { MUTANTS } from '../../sim/mutation/mutants.ts';

const played = await survey(1, 20);
const huntFor = (name) =>
  hunt(
    MUTANTS.find((mutant) => mutant.name === name),
    played,
  );

test.each([
  ['an action', 'vm.running.idle.suspended: entry / freeze'],
  ['a transition', 'vm.running.idle.awake: after suspendAfter'],
  ['a guard', 'vm.running.inUse: after probeEvery [guard]'],
])('removing %s breaks a rule', async (_, name) => {
  expect(await huntFor(name)).toMatch(/^Rule/);
});

test('a mutant that only replays differently goes unnoticed', async () => {
  const [name] = Object.keys(HARMLESS).filter((harmless) => played.some(({ reaches }) => reaches.has(harmless)));
  const audited = played.map((one) => ({ ...one, actions: [...one.actions, { do: 'auditJournal' }] }));
  expect(
    await hunt(
      MUTANTS.find((mutant) => mutant.name === name),
      audited,
    ),
  ).toBeUndefined();
});

test('each mutant has a name of its own, and each harmless one exists', () => {
  const names = MUTANTS.map(({ name }) => name);
  expect(new Set(names).size).toBe(names.length);
  expect(names).toEqual(expect.arrayContaining(Object.keys(HARMLESS)));
});
