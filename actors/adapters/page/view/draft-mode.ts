import type { Clock } from '../../../../protocol/clock.ts';

/** How long after the last input the page is at rest. Typing has pauses, and the picture must not flicker in them. */
const REST_MS = { wheel: 200, key: 700 };
/** A key whose frame takes longer to come from the browser is felt as lag, once it has been sent and painted too. */
const SLOW_FRAME_MS = 40;
/** One slow frame may be chance, and one key is not yet typing. */
const SLOW_KEYS = 2;

/**
 * When a high-density screencast drops to a quarter of its pixels, for speed: while the page scrolls, and while the
 * person types, if sharp frames are too slow for that on this machine.
 */
export class DraftMode {
  isOn = false;
  #slowKeys = 0;
  /** When the oldest key that has had no frame was pressed. */
  #pressedAt: number | undefined;
  #cancelRest: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly changed: () => void,
  ) {}

  noteInput(kind: keyof typeof REST_MS): void {
    this.#cancelRest?.();
    this.#cancelRest = this.clock.after(REST_MS[kind], () => {
      [this.#slowKeys, this.#pressedAt] = [0, undefined];
      this.#set(false);
    });
    if (kind === 'wheel') this.#set(true);
    else this.#pressedAt ??= this.clock.now();
  }

  /** The switch costs a frame, so it is made after a key's own. */
  noteFrame(): void {
    if (this.#pressedAt === undefined) return;
    this.#slowKeys = this.clock.now() - this.#pressedAt > SLOW_FRAME_MS ? this.#slowKeys + 1 : 0;
    this.#pressedAt = undefined;
    if (this.#slowKeys >= SLOW_KEYS) this.#set(true);
  }

  #set(isOn: boolean): void {
    if (this.isOn !== (this.isOn = isOn)) this.changed();
  }
}
