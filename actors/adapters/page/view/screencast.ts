import type { Protocol } from 'devtools-protocol';
import { systemClock } from '../../../../protocol/transport/system-clock.ts';
import type { Tab } from '../tab/tab.ts';
import type { ScreencastClient, Picture } from '../live.ts';
import { DraftMode } from './draft-mode.ts';

/** Fine detail hides the losses of compression, and has four times the pixels to compress. */
const QUALITY = { plain: 85, dense: 70 };
const MAX_SIDE_PIXELS = 4_096;
/** How long after a resize a frame is asked for, and how often if none of the new size comes. */
const RESIZED_MS = 250;
const MAX_RESIZE_RETRIES = 8;

/** One screencast for all the viewers of a tab. Chromium sends no frames while nothing changes. */
export class Screencast {
  /** Below 1 where a phone shrinks a wide page. */
  pageScale = 1;
  readonly #clients = new Set<ScreencastClient>();
  readonly #draft = new DraftMode(systemClock, () => this.restart());
  #density = 1;
  #resized: NodeJS.Timeout | undefined;
  #latest: Picture | undefined;

  constructor(private readonly tab: Tab) {
    tab.session.on('Page.screencastFrame', (frame) => this.#receive(frame));
    tab.session.on('Page.frameResized', () => this.#refreshAfterResize());
    tab.lifecycleListeners.add((change) => change === 'recovered' && this.restart());
  }

  get isShown(): boolean {
    return this.#clients.size > 0;
  }

  add(client: ScreencastClient): () => void {
    this.#clients.add(client);
    if (this.#clients.size === 1) this.restart();
    else if (this.#latest) client.picture(this.#latest);
    return () => {
      if (!this.#clients.delete(client) || this.#clients.size > 0) return;
      this.#latest = undefined;
      this.tab.session.sendMayFail('Page.stopScreencast');
    };
  }

  noteInput(kind: 'wheel' | 'key'): void {
    if (this.tab.browser.screen.pixelRatio > 1) this.#draft.noteInput(kind);
  }

  /** A restart always sends a frame, even if nothing has changed. */
  restart(): void {
    if (this.#clients.size === 0) return;
    const { session, browser, emulation } = this.tab;
    const { current, zoom } = emulation;
    const { pixelRatio } = browser.screen;
    // A zoomed page may be drawn with more pixels than the panel has.
    const scale = this.#draft.isOn ? zoom : zoom === 1 ? Infinity : zoom * pixelRatio;
    const [width, height] = [current.width, current.height].map((side) =>
      Math.min(MAX_SIDE_PIXELS, Math.round(side * scale)),
    );
    this.#density = browser.screen.density;
    const quality = pixelRatio > 1 && !this.#draft.isOn ? QUALITY.dense : QUALITY.plain;
    session.sendMayFail('Page.stopScreencast');
    session.sendMayFail('Page.startScreencast', {
      format: 'jpeg',
      quality,
      maxWidth: width,
      maxHeight: height,
      sendLastFrame: true,
    });
  }

  /** Chromium drops a frame while others are unacknowledged, and a static page never sends another. */
  #refreshAfterResize(tries = 0): void {
    clearTimeout(this.#resized);
    if (this.#clients.size === 0 || tries > MAX_RESIZE_RETRIES) return;
    this.#resized = setTimeout(() => {
      const { width, height } = this.tab.emulation.current;
      // The first refresh is unconditional: a frame of the new size may still have had the old layout.
      if (tries > 0 && this.#latest?.width === width && this.#latest.height === height) return;
      this.restart();
      this.#refreshAfterResize(tries + 1);
    }, RESIZED_MS).unref();
  }

  #receive({ data, metadata, sessionId }: Protocol.Page.ScreencastFrameEvent): void {
    const { session, emulation, browser } = this.tab;
    // No viewer is waited for: each drops what it cannot keep up with.
    session.sendMayFail('Page.screencastFrameAck', { sessionId });
    if (browser.screen.density !== this.#density) return this.restart();
    const { width, height } = emulation.current;
    // An agent's screenshot gives the window another size for a moment.
    const isViewport = Math.hypot(metadata.deviceWidth - width, metadata.deviceHeight - height) < 2;
    if (!isViewport || this.#clients.size === 0) return;
    this.pageScale = metadata.pageScaleFactor || 1;
    this.#latest = { jpeg: Buffer.from(data, 'base64'), width, height };
    for (const client of this.#clients) client.picture(this.#latest);
    this.#draft.noteFrame();
  }
}
