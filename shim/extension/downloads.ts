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

/** The tab and the frame that began a download. Without a frame, it counts as the tab's main frame's. */
interface Source {
  target: string;
  frame: string;
}

const announcement = z.object({ frameId: z.string(), url: z.string() });

/** Pauses each download that the host's input caused, and cancels it unless the host permits it. */
export class Downloads {
  readonly #expected = new BoundedMap<string, Source>(MAX_EXPECTED);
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
  async authorize(item: chrome.downloads.DownloadItem, actedOn: AttachedTab[]): Promise<void> {
    const { id, filename } = item;
    const source = (await this.#announced(item)) ?? (await sourceBySite(item, actedOn));
    if (!source) return;
    const allowed = await new Promise<boolean>((resolve) => {
      this.#held.set(id, resolve);
      setTimeout(() => resolve(false), HOST_TIMEOUT_MS);
      this.send({ type: 'download', request: id, ...source, name: filename });
    });
    this.#held.delete(id);
    if (!allowed) await chrome.downloads.cancel(id).catch(ignore);
  }

  async #announced({ url, finalUrl }: chrome.downloads.DownloadItem): Promise<Source | undefined> {
    const find = () => [finalUrl, url].find((each) => this.#expected.has(each));
    if (!find()) await new Promise((resolve) => setTimeout(resolve, EVENT_WAIT_MS));
    const key = find() ?? '';
    const source = this.#expected.get(key);
    this.#expected.delete(key);
    return source;
  }
}

/**
 * `Page.downloadWillBegin` is deprecated, its successor is closed to extensions, and a pop-up's download can begin before
 * the debugger is attached. So a download that nothing announced is a tab's if it came from a site that the tab shows.
 */
async function sourceBySite(
  { referrer, url }: chrome.downloads.DownloadItem,
  tabs: AttachedTab[],
): Promise<Source | undefined> {
  const origin = originOf(referrer || url);
  for (const { tabId, target } of origin ? tabs : []) {
    const frames = await chrome.webNavigation.getAllFrames({ tabId }).catch(ignore);
    if (frames?.some((frame) => originOf(frame.url) === origin)) return { target, frame: '' };
  }
  return undefined;
}

/** Undefined for an address with no origin of its own, such as `about:blank`. */
function originOf(url: string): string | undefined {
  const origin = URL.canParse(url) ? new URL(url).origin : 'null';
  return origin === 'null' ? undefined : origin;
}
