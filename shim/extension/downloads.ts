import { z } from 'zod';
import { ignore } from '../../protocol/abort.ts';
import { BoundedMap } from '../../protocol/bounded-map.ts';
import type { FromExtension } from '../../protocol/extension.ts';
import type { AttachedTab } from './attached-tabs.ts';

/** Chromium waits 15 s for an extension to name a file, and then saves it regardless. */
const HOST_TIMEOUT_MS = 5_000;

/** The debugger's event for a download and that of `chrome.downloads` can arrive in either order. */
const EVENT_WAIT_MS = 300;
const MAX_EXPECTED = 100;

const announcement = z.object({ frameId: z.string(), url: z.string() });

/** Pauses each download that the host's input caused, and cancels it unless the host permits it. */
export class Downloads {
  readonly #expected = new BoundedMap<string, { target: string; frame: string }>(MAX_EXPECTED);
  readonly #held = new Map<number, (allowed: boolean) => void>();

  constructor(private readonly send: (message: FromExtension) => void) {}

  /** Takes the parameters of `Page.downloadWillBegin`. */
  expect({ target }: AttachedTab, params: unknown): void {
    const began = announcement.safeParse(params).data;
    if (began) this.#expected.set(began.url, { target, frame: began.frameId });
  }

  answer(request: number, allowed: boolean): void {
    this.#held.get(request)?.(allowed);
  }

  /** Resolves once the download is permitted or cancelled. */
  async authorize({ id, url, finalUrl, filename }: chrome.downloads.DownloadItem): Promise<void> {
    const find = () => [finalUrl, url].find((each) => this.#expected.has(each));
    if (!find()) await new Promise((resolve) => setTimeout(resolve, EVENT_WAIT_MS));
    const key = find() ?? '';
    const source = this.#expected.get(key);
    if (!source) return;
    this.#expected.delete(key);
    const allowed = await new Promise<boolean>((resolve) => {
      this.#held.set(id, resolve);
      setTimeout(() => resolve(false), HOST_TIMEOUT_MS);
      this.send({ type: 'download', request: id, ...source, name: filename });
    });
    this.#held.delete(id);
    if (!allowed) await chrome.downloads.cancel(id).catch(ignore);
  }
}
