import { z } from 'zod';
import { ignore } from '../../protocol/abort.ts';
import type { FromExtension } from '../../protocol/extension.ts';
import type { LentTab } from './attached-tabs.ts';

/** Chromium waits 15 s for an extension to name a file, and then saves it regardless. */
const HOST_PATIENCE_MS = 5_000;

/** The debugger's news of a download and the browser's own come by different ways, in either order. */
const NEWS_PATIENCE_MS = 300;
const MAX_EXPECTED = 100;

const announcement = z.object({ frameId: z.string(), url: z.string() });

/** Holds each download that the host's input has set off, and cancels it unless the host says that it is permitted. */
export class Downloads {
  readonly #expected = new Map<string, { target: string; frame: string }>();
  readonly #held = new Map<number, (allowed: boolean) => void>();

  constructor(private readonly send: (message: FromExtension) => void) {}

  /** Takes the parameters of `Page.downloadWillBegin`. */
  expect({ target }: LentTab, params: unknown): void {
    const began = announcement.safeParse(params).data;
    if (began) this.#expected.set(began.url, { target, frame: began.frameId });
    const [oldest] = this.#expected.keys();
    if (oldest && this.#expected.size > MAX_EXPECTED) this.#expected.delete(oldest);
  }

  answer(request: number, allowed: boolean): void {
    this.#held.get(request)?.(allowed);
  }

  /** Resolves when the browser may go on with the download, or with its cancellation. */
  async judge({ id, url, finalUrl, filename }: chrome.downloads.DownloadItem): Promise<void> {
    const find = () => [finalUrl, url].find((each) => this.#expected.has(each));
    if (!find()) await new Promise((resolve) => setTimeout(resolve, NEWS_PATIENCE_MS));
    const key = find() ?? '';
    const source = this.#expected.get(key);
    if (!source) return;
    this.#expected.delete(key);
    const allowed = await new Promise<boolean>((resolve) => {
      this.#held.set(id, resolve);
      setTimeout(() => resolve(false), HOST_PATIENCE_MS);
      this.send({ type: 'download', request: id, ...source, name: filename });
    });
    this.#held.delete(id);
    if (!allowed) await chrome.downloads.cancel(id).catch(ignore);
  }
}
