import type { Clock } from '../../../protocol/clock.ts';
import type { PageInput } from '../../../protocol/viewer.ts';

/** Each touch is a journal record, so touches are throttled: the journal must not reveal a password's length or keystroke timing. */
const TOUCHES_PER_HOLD = 5;

const MODIFIER = /^(Alt|AltGraph|Control|Meta|Shift)$/;

/** Whether input takes the tab from the agent. Hovering, the wheel and a lone modifier key do not. */
export function isTouch(input: PageInput): boolean {
  if (input.type === 'mouse') return input.action !== 'move' || input.buttons !== 0;
  if (input.type === 'key') return input.action === 'down' && !MODIFIER.test(input.key);
  return input.type !== 'wheel';
}

/** Throttles touches: reports the first at once, and then one for each interval in which there were more. */
export class Touches {
  #throttled: { tab: string; touched: boolean; cancel: () => void } | undefined;

  constructor(
    private readonly clock: Clock,
    /** How long one touch blocks agents' actions. */
    private readonly holdMs: number,
    private readonly notify: (tab: string) => void,
  ) {}

  note(tab: string): void {
    if (this.#throttled?.tab === tab) return void (this.#throttled.touched = true);
    this.stop();
    this.notify(tab);
    const cancel = this.clock.after(this.holdMs / TOUCHES_PER_HOLD, () => {
      const touched = this.#throttled?.touched;
      this.#throttled = undefined;
      if (touched) this.note(tab);
    });
    this.#throttled = { tab, touched: false, cancel };
  }

  stop(): void {
    this.#throttled?.cancel();
    this.#throttled = undefined;
  }
}
