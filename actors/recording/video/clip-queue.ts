// Encodes clips in the background as they are cut, so that a save has little left to do.
import type { Clock } from '../../../protocol/clock.ts';
import { Deadline } from '../../../protocol/deadline.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { oneLine } from '../../../protocol/quote.ts';
import type { Pages } from '../../adapters/page/driver.ts';
import type { Clip, ClipEncoder, EncodedClip } from '../../adapters/page/video.ts';

const CLIP_TIMEOUT_MS = 30_000;
/** A capture waits in memory for a short time only, so it counts for this share of its size. */
const WAITING_WEIGHT = 0.25;

export interface EncoderSource {
  /** The workspace's browser, if it has one. This starts none. */
  runningPages(): Promise<Pages> | undefined;
  /** Runs `work` in a browser that serves no workspace, and ends that browser afterwards. */
  withScratchBrowser(work: (pages: Pages) => Promise<void>, signal: AbortSignal): Promise<void>;
  timeoutFactor(): number;
}

const sum = (sizes: number[]) => sizes.reduce((total, size) => total + size, 0);

const waitingBytesOf = ({ frames }: Clip) =>
  WAITING_WEIGHT * sum([...new Set(frames.map(({ capture }) => capture))].map((capture) => capture?.jpeg.length ?? 0));

const bytesOf = ({ packets, picture }: EncodedClip) =>
  sum(packets.map(({ data }) => data.length)) + (picture?.webp.length ?? 0);

export class ClipQueue {
  /** By their step's number in the log. */
  readonly encoded = new Map<number, EncodedClip>();
  readonly #waiting = new Map<number, Clip>();
  readonly #discarded = new AbortController();
  #encoder: { pages: Pages; encoder: ClipEncoder | undefined } | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #isClosing = false;

  constructor(
    private readonly source: EncoderSource,
    private readonly clock: Clock,
    private readonly onGrown: () => void,
  ) {}

  get bytes(): number {
    return sum([...this.encoded.values()].map(bytesOf)) + sum([...this.#waiting.values()].map(waitingBytesOf));
  }

  add(step: number, clip: Clip): void {
    this.#waiting.set(step, clip);
    void this.#inTurn(() => this.#encodeInWorkspace());
    this.onGrown();
  }

  /** Encodes all that is waiting, in a browser of its own if the workspace's has gone. Returns why it could not. */
  async finish(deadline: Deadline): Promise<string | undefined> {
    const finishing = this.#inTurn(async () => {
      try {
        await this.#encodeInWorkspace();
      } catch (error) {
        if (deadline.signal.aborted) throw error;
      }
      if (this.#waiting.size > 0)
        await this.source.withScratchBrowser((pages) => this.#encodeIn(pages), deadline.signal);
    });
    return deadline.race(finishing).catch(() => 'encoding has not finished, so save again in a moment');
  }

  closeWhenDone(): void {
    this.#isClosing = true;
    void this.#inTurn(() => Promise.resolve());
  }

  discard(): void {
    this.#waiting.clear();
    this.#discarded.abort();
    this.closeWhenDone();
  }

  /** Never rejects: it resolves to the message of what `work` threw. The clip that failed stays in the queue. */
  #inTurn(work: () => Promise<void>): Promise<string | undefined> {
    const turn = this.#turn.then(work).then(
      () => {
        if (this.#isClosing) this.#closeEncoder();
        return undefined;
      },
      (error: unknown) => {
        this.#closeEncoder();
        return oneLine(messageOf(error));
      },
    );
    this.#turn = turn;
    return turn;
  }

  async #encodeInWorkspace(): Promise<void> {
    const pages = this.#waiting.size > 0 && (await this.source.runningPages());
    if (pages) await this.#encodeIn(pages);
  }

  async #encodeIn(pages: Pages): Promise<void> {
    if (this.#encoder?.pages !== pages) {
      this.#closeEncoder();
      this.#encoder = { pages, encoder: await pages.encoder?.() };
    }
    const { encoder } = this.#encoder;
    if (!encoder) throw new Error('this browser cannot encode video');
    const untilDiscarded = new Deadline(this.clock, this.#discarded.signal);
    const limit = {
      afterMs: CLIP_TIMEOUT_MS * this.source.timeoutFactor(),
      error: () => new Error('the encoder does not answer'),
    };
    try {
      for (const [step, clip] of this.#waiting) {
        this.encoded.set(step, await untilDiscarded.within(limit, (deadline) => deadline.race(encoder.encode(clip))));
        this.#waiting.delete(step);
        this.onGrown();
      }
    } finally {
      untilDiscarded.dispose();
    }
  }

  #closeEncoder(): void {
    this.#encoder?.encoder?.close();
    this.#encoder = undefined;
  }
}
