// Films one tab on a CDP session of its own, so that the panel's screencast is left as it is.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import type { PageInput } from '../../../../protocol/viewer.ts';
import { optional, type Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { BrowserOwner } from '../driver.ts';
import type { Box, Point } from '../in-page/geometry.ts';
import { coversInViewport } from '../reading/covers.ts';
import type { Tab, TabObserver } from '../tab/tab.ts';
import type { Filming, FilmListener } from '../video.ts';
import { areaOf } from '../view/hit-test.ts';

const QUALITY = 85;
const SCREENCAST = { format: 'jpeg', quality: QUALITY, maxWidth: 1280, maxHeight: 1024 } as const;
const MIN_FRAME_GAP_MS = 80;
/** On a large page the search for secrets is slow, so frames are spaced out to leave the page most of its time. */
const GAP_PER_SEARCH_MS = 2;
const MAX_FRAME_GAP_MS = 2_000;
const MAX_RETRIES = 3;

/** Where the page shows secrets. `key` is equal for two layouts between which nothing has moved under the covers. */
interface SecretLayout {
  covers: Box[];
  key: string;
}

/**
 * A screencast frame was painted some time before it arrives, so covers that are measured afterwards could miss a
 * secret that has moved. A frame is therefore used only if the covers are the same as before it. When they differ, a
 * screenshot is taken in its place, between two measurements that agree.
 */
export class TabFilm implements Filming, TabObserver {
  readonly #opened: Promise<{ session: Session; detach: () => void } | undefined>;
  #session: Session | undefined;
  #waiting: { jpeg: string; at: number } | undefined;
  /** The layout that has held since the latest capture. */
  #settled: SecretLayout | undefined;
  /** Frames that arrive before this time may have been painted under an earlier layout. */
  #trustedFrom = 0;
  #retries = 0;
  #isSampling = false;
  #isStopped = false;
  /** Below 1 where a phone shrinks a wide page. */
  #pageScale = 1;

  constructor(
    private readonly tab: Tab,
    private readonly listener: FilmListener,
    private readonly timeoutMs: number,
    private readonly owner: Pick<BrowserOwner, 'stayAwake'>,
  ) {
    tab.observers.add(this);
    tab.lifecycleListeners.add(this.#restart);
    this.#opened = optional(tab.openSession());
    void this.#opened.then((opened) => {
      this.#session = opened?.session;
      this.#session?.on('Page.screencastFrame', (frame) => this.#receive(frame));
      this.#restart();
    });
  }

  async captureNow(): Promise<void> {
    const attempt = async (retries = 0): Promise<boolean> =>
      (await this.#screenshot()) || (retries < MAX_RETRIES && attempt(retries + 1));
    const release = this.owner.stayAwake();
    await tryWithin(this.timeoutMs, attempt()).finally(release);
  }

  stop(): void {
    this.#isStopped = true;
    this.tab.observers.delete(this);
    this.tab.lifecycleListeners.delete(this.#restart);
    void this.#opened.then((opened) => opened?.detach());
  }

  agentPointed(at: NonNullable<Tab['pointer']>): void {
    if (!('world' in at)) return this.#point(at, this.#pageScale, 0);
    const askedAt = performance.now();
    void optional(areaOf(at, 1)).then((area) => {
      const point = area && { x: area.x + 0.8 * area.width, y: area.y + area.height / 2 };
      if (point) this.#point(point, this.#pageScale, performance.now() - askedAt);
    });
  }

  personActed(input: PageInput): void {
    if (!this.#mayFilm) return;
    if (input.type === 'mouse') this.#point(input, 1, 0);
    this.listener.personActed(input.type === 'mouse' && input.action === 'down');
  }

  get #mayFilm(): boolean {
    return !this.#isStopped && !this.tab.privacy.isPrivate;
  }

  #point({ x, y }: Point, scale: number, ageMs: number): void {
    const { width, height } = this.tab.emulation.current;
    if (this.#mayFilm) this.listener.pointed({ x: (x * scale) / width, y: (y * scale) / height }, ageMs);
  }

  /** A restart always sends a frame, even if nothing has changed. */
  readonly #restart = (): void => {
    if (this.#isStopped) return;
    this.#session?.sendMayFail('Page.stopScreencast');
    this.#session?.sendMayFail('Page.startScreencast', SCREENCAST);
  };

  #receive({ data, metadata, sessionId }: Protocol.Page.ScreencastFrameEvent): void {
    this.#session?.sendMayFail('Page.screencastFrameAck', { sessionId });
    if (!this.#mayFilm) {
      this.#settled = this.#waiting = undefined;
      return this.#isStopped ? undefined : this.listener.withheld();
    }
    const { width, height } = this.tab.emulation.current;
    if (Math.hypot(metadata.deviceWidth - width, metadata.deviceHeight - height) >= 2) return;
    this.#pageScale = metadata.pageScaleFactor || 1;
    this.#waiting = { jpeg: data, at: performance.now() };
    if (!this.#isSampling) void this.#sample();
  }

  /** Takes the latest frame each time round, and skips those in between. */
  async #sample(): Promise<void> {
    this.#isSampling = true;
    for (let frame; (frame = this.#takeWaiting());) {
      const beganAt = performance.now();
      const layout = await this.#measure();
      const gapMs = Math.max(MIN_FRAME_GAP_MS, GAP_PER_SEARCH_MS * (performance.now() - beganAt));
      const isSettled = layout !== undefined && layout.key === this.#settled?.key;
      const isUsable = isSettled && frame.at >= this.#trustedFrom;
      if (isUsable) this.listener.captured({ jpeg: frame.jpeg, covers: layout.covers }, performance.now() - frame.at);
      else if (!isSettled) await this.#resettle();
      await sleep(Math.min(gapMs, MAX_FRAME_GAP_MS), undefined, { ref: false });
      // The frame that was dropped may have been the last that a page at rest sends.
      if (isUsable) this.#retries = 0;
      else if ((this.#retries += 1) <= MAX_RETRIES) this.#restart();
    }
    this.#isSampling = false;
  }

  #takeWaiting(): { jpeg: string; at: number } | undefined {
    const frame = this.#waiting;
    this.#waiting = undefined;
    return frame;
  }

  async #resettle(): Promise<void> {
    this.#settled = undefined;
    await tryWithin(this.timeoutMs, this.#screenshot());
  }

  async #screenshot(): Promise<boolean> {
    const before = await this.#measure();
    if (!before) return false;
    const options = { format: 'jpeg', quality: QUALITY, optimizeForSpeed: true } as const;
    const shot = await optional(this.tab.emulation.screenshot(this.tab.session, options));
    const takenAt = performance.now();
    const after = shot && (await this.#measure());
    if (after?.key !== before.key || !shot) return false;
    if (this.#settled?.key !== after.key) this.#trustedFrom = performance.now() + MIN_FRAME_GAP_MS;
    this.#settled = after;
    this.listener.captured({ jpeg: shot.data, covers: after.covers }, performance.now() - takenAt);
    return true;
  }

  /** Returns undefined whenever the tab may not be filmed, or cannot say where its secrets are. */
  async #measure(): Promise<SecretLayout | undefined> {
    const { tab } = this;
    const isReady = () => this.#mayFilm && !tab.dialogs.open && !tab.crashed && tab.clippedShots.running === 0;
    const covers = isReady() ? await optional(coversInViewport(tab)) : undefined;
    return covers && isReady() ? { covers, key: JSON.stringify([covers, tab.clippedShots.begun]) } : undefined;
  }
}
