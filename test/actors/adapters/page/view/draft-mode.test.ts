import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DraftMode } from '../../../../../actors/adapters/page/view/draft-mode.ts';
import { systemClock } from '../../../../../protocol/transport/system-clock.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Types a key for each time that its frame takes, and rests. Returns the switches, as `on` and `off`. */
function switchesFor(framesMs: number[], apartMs = 150): string {
  const switches: string[] = [];
  const draft = new DraftMode(systemClock, () => switches.push(draft.isOn ? 'on' : 'off'));
  for (const frameMs of framesMs) {
    draft.noteInput('key');
    vi.advanceTimersByTime(frameMs);
    draft.noteFrame();
    vi.advanceTimersByTime(apartMs);
  }
  vi.runAllTimers();
  return switches.join();
}

test.each([
  ['fast typing stays sharp', [20, 25, 20, 30], ''],
  ['so does typing with a slow frame now and then', [20, 90, 20, 90], ''],
  ['slow typing gets drafts until it rests, however fast those are', [60, 60, 25, 25, 25], 'on,off'],
])('%s', (_, framesMs, switches) => expect(switchesFor(framesMs)).toBe(switches));

test('lone keys stay sharp, however slow', () => expect(switchesFor([90, 90, 90], 1_000)).toBe(''));

test('scrolling gets drafts at once, and frames that no input caused get none', () => {
  const draft = new DraftMode(systemClock, () => undefined);
  draft.noteInput('wheel');
  expect(draft.isOn).toBe(true);
  vi.runAllTimers();
  for (let frame = 0; frame < 5; frame += 1) draft.noteFrame();
  expect(draft.isOn).toBe(false);
});
