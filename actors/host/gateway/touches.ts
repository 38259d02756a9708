import type { Clock } from '../../../protocol/clock.ts';
import type { PageInput } from '../../../protocol/viewer.ts';

/** Each touch is a record in the journal, which has no business with the count or rhythm of a password's keys. */
const TOUCHES_PER_HOLD = 5;

const MODIFIER = /^(Alt|AltGraph|Control|Meta|Shift)$/;

/** Looking is not using: a pointer that passes, the wheel and a lone modifier leave the tab to the agent. */
export function isTouch(input: PageInput): boolean {
  if (input.type === 'mouse') return input.action !== 'move' || input.buttons !== 0;
  if (input.type === 'key') return input.action === 'down' && !MODIFIER.test(input.key);
  return input.type !== 'wheel';
}

/** Passes on the first touch at once, and then one for each interval in which there were more. */
export class Touches {
  #resting: { tab: string; touched: boolean; cancel: () => void } | undefined;

  constructor(
    private readonly clock: Clock,
    /** How long one touch keeps agents off. */
    private readonly holdMs: number,
    private readonly tell: (tab: string) => void,
  ) {}

  note(tab: string): void {
    if (this.#resting?.tab === tab) return void (this.#resting.touched = true);
    this.stop();
    this.tell(tab);
    const cancel = this.clock.after(this.holdMs / TOUCHES_PER_HOLD, () => {
      const touched = this.#resting?.touched;
      this.#resting = undefined;
      if (touched) this.note(tab);
    });
    this.#resting = { tab, touched: false, cancel };
  }

  stop(): void {
    this.#resting?.cancel();
    this.#resting = undefined;
  }
}
