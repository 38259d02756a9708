import { expect, test } from 'vitest';
import { Deadline } from '../../protocol/deadline.ts';
import { VirtualClock } from '../../sim/fakes/clock.ts';

const never = (deadline) => deadline.race(new Promise(() => {}));

function fireNext(clock) {
  clock.moveTo(clock.nextDeadline);
  clock.fireNext();
}

test("work that is late fails with its limit's error, and the parent goes on", async () => {
  const clock = new VirtualClock();
  const parent = new Deadline(clock);
  const work = parent.within({ afterMs: 100, error: () => new Error('late') }, never);
  fireNext(clock);
  await expect(work).rejects.toThrow('late');
  expect(parent.signal.aborted).toBe(false);
});

test('a child has no more time than its parent', () => {
  const parent = new Deadline(new VirtualClock()).child({ afterMs: 100 });
  expect(parent.child({ afterMs: 500 }).remainingMs).toBe(100);
});

test('cancellation reaches a child, and leaves no timer', async () => {
  const [clock, cancellation] = [new VirtualClock(), new AbortController()];
  const waiting = new Deadline(clock, cancellation.signal).waitAtMost(100, never);
  cancellation.abort(new Error('cancelled'));
  await expect(waiting).rejects.toThrow('cancelled');
  expect(clock.nextDeadline).toBe(Infinity);
});

test('waitAtMost returns undefined when the time is up', async () => {
  const clock = new VirtualClock();
  const waiting = new Deadline(clock).waitAtMost(100, never);
  fireNext(clock);
  expect(await waiting).toBeUndefined();
});
