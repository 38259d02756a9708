import { PortholeError } from '../../../../protocol/errors.ts';
import { clip } from '../../../../protocol/quote.ts';
import { optional, type Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { Frame, Frames } from '../frames/frames.ts';

export const PDF_TYPE = 'application/pdf';
export const MAX_PDF_BYTES = 48 * 1024 ** 2;

const FETCH_TIMEOUT_MS = 15_000;
const MAX_NAME_CHARS = 200;

/** A PDF in Chromium's viewer, which does not give out its bytes. */
export class ShownPdf {
  #bytes: Promise<Uint8Array> | undefined;

  /** `base64` is the response's body, if it was kept. */
  constructor(
    readonly frame: Frame,
    readonly loaderId: string,
    base64: string | undefined,
  ) {
    if (base64 !== undefined) this.#bytes = Promise.resolve(decode(base64));
  }

  get name(): string {
    const { url } = this.frame;
    const last = /^(https?|file):/.test(url) && new URL(url).pathname.split('/').at(-1);
    return `${clip((last || 'document').replace(/\.pdf$/i, ''), MAX_NAME_CHARS)}.pdf`;
  }

  bytes(): Promise<Uint8Array> {
    return (this.#bytes ??= this.#fetch().catch((error: unknown) => {
      this.#bytes = undefined;
      throw error;
    }));
  }

  async #fetch(): Promise<Uint8Array> {
    const reading = this.frame.world().then((world) => world.call('readOwnFile', MAX_PDF_BYTES));
    const base64 = await tryWithin(FETCH_TIMEOUT_MS, reading);
    if (base64) return decode(base64);
    const instead = 'Use browser_screenshot to see it.';
    throw base64 === null
      ? new PortholeError('LIMIT_REACHED', `The PDF has more than ${MAX_PDF_BYTES / 1024 ** 2} MB. ${instead}`)
      : new PortholeError('NAVIGATION_FAILED', `The PDF's address no longer gives the file. ${instead}`);
  }
}

const decode = (base64: string) => new Uint8Array(Buffer.from(base64, 'base64'));

/** The PDFs that a tab's frames show. */
export class Pdfs {
  readonly #byFrame = new WeakMap<Frame, ShownPdf>();
  #kept: { frameId: string; base64: string } | undefined;

  constructor(private readonly frames: Frames) {}

  get all(): ShownPdf[] {
    // The viewer has frames of its own, one of them at the same address.
    const within = (frame: Frame): ShownPdf | ShownPdf[] => this.in(frame) ?? [...frame.children].flatMap(within);
    return [this.frames.main].flatMap(within);
  }

  in(frame: Frame): ShownPdf | undefined {
    const pdf = this.#byFrame.get(frame);
    return pdf?.loaderId === frame.loaderId ? pdf : undefined;
  }

  /** The PDF that this frame shows, or whose viewer it is part of. */
  around(frame: Frame): ShownPdf | undefined {
    return (frame.parent && this.around(frame.parent)) ?? this.in(frame);
  }

  /** Keeps the body of a response that a frame is about to show, and that cannot be fetched again. */
  keep(frameId: string, base64: string): void {
    this.#kept = { frameId, base64 };
  }

  follow(session: Session): void {
    session.on('Page.frameNavigated', ({ frame: { id, url, loaderId, mimeType } }) => {
      const frame = this.frames.get(id);
      const kept = this.#kept?.frameId === id ? this.#kept.base64 : undefined;
      if (kept !== undefined) this.#kept = undefined;
      if (!frame) return;
      if (mimeType !== PDF_TYPE) return void this.#byFrame.delete(frame);
      const pdf = new ShownPdf(frame, loaderId, kept);
      this.#byFrame.set(frame, pdf);
      // A page revokes a blob's address soon after it has opened it.
      if (url.startsWith('blob:')) void optional(pdf.bytes());
    });
  }
}
