import { posix } from 'node:path';
import { invalidArgument } from '../../../../protocol/errors.ts';
import type { DownloadState } from '../../../../protocol/panel-state.ts';
import { clip, quote } from '../../../../protocol/quote.ts';
import { json, type Block } from '../../../../protocol/result.ts';
import { Condition } from '../cdp/waiting.ts';
import type { DownloadsContext } from '../driver.ts';
import type { CdpBrowser } from './browser.ts';
import { Copies, type ListedDownload, type Listing } from './download-copies.ts';
import { PdfDownloads } from './pdf-downloads.ts';

const MAX_DOWNLOADS = 100;
const MAX_NAME_CHARS = 200;
/** A disk that has less than this to spare, beyond a download's size, counts as full. */
const MIN_FREE_BYTES = 2 ** 20;

const CANCELLED = 'The person cancelled it in the panel.';

/** Why a download failed, worded for each reader. */
interface Failure {
  forAgent: string;
  forPerson: string;
}

interface Download {
  name: string;
  url: string;
  browserContextId: string | undefined;
  bytes: number;
  totalBytes: number;
  state: DownloadState['state'];
  /** Also set while Porthole is stopping it. */
  failure?: Failure;
  isCancelledByPerson?: boolean;
  copies: Copies;
  /** An agent has been told how the download ended. */
  isReported?: boolean;
}

interface Progress {
  guid: string;
  receivedBytes: number;
  /** 0 if the server named no length. */
  totalBytes: number;
  state: 'inProgress' | 'completed' | 'canceled';
}

export class Downloads {
  readonly #all = new Map<string, Download>();
  readonly #changes = new Condition();
  readonly #pdfs = new PdfDownloads(() => this.browser.tabs);
  #totalBytes = 0;

  constructor(private readonly browser: Pick<CdpBrowser, 'session' | 'files' | 'owner' | 'ended' | 'tabOf' | 'tabs'>) {}

  get all(): ReadonlyMap<string, Readonly<Download>> {
    return this.#all;
  }

  async start(): Promise<void> {
    const { session } = this.browser;
    session.on('Browser.downloadWillBegin', ({ guid, frameId, suggestedFilename, url }) =>
      this.#began(guid, frameId, clip(suggestedFilename, MAX_NAME_CHARS), /^https?:/.test(url) ? url : ''),
    );
    session.on('Browser.downloadProgress', (progress) => this.#progressed(progress));
    await this.allowIn();
  }

  /** Allows the downloads of one browser context, or else of the default one. */
  async allowIn(browserContextId?: string): Promise<void> {
    const { session, files } = this.browser;
    // Files are stored under their ids, so a name that a page chose never becomes a path here.
    const behavior = { behavior: 'allowAndName', downloadPath: files.downloadFolder, eventsEnabled: true } as const;
    await session.send('Browser.setDownloadBehavior', { ...behavior, browserContextId });
  }

  /** Lists the downloads. With `waitMs`, first waits until an unreported one has ended and none is in progress. */
  async list(waitMs: number, context: DownloadsContext): Promise<Block[]> {
    const all = () => [...this.#all.values()];
    const hasUnreported = () =>
      (this.#pdfs.hasUnreported || all().some(({ isReported }) => !isReported)) &&
      all().every(({ state }) => state !== 'in_progress');
    if (waitMs)
      await this.#changes.until(hasUnreported, waitMs, AbortSignal.any([context.deadline.signal, this.browser.ended]));
    if (context.folder !== undefined) requireFolder(context.folder, all());
    const listed: ListedDownload[] = [];
    for (const [guid, download] of this.#all) {
      const { name, bytes, state: reached } = download;
      const { path, state, error }: Listing =
        reached === 'completed'
          ? await download.copies.collect({ name, open: () => this.browser.files.readDownload(guid) }, context)
          : { path: null, state: reached, error: reached === 'cancelled' ? CANCELLED : download.failure?.forAgent };
      download.isReported = reached !== 'in_progress';
      listed.push({ name, path, bytes, state, error });
    }
    return [json([...listed, ...(await context.deadline.race(this.#pdfs.list(context)))])];
  }

  /** The names of the downloads, finished or not, of which this session has no copy. */
  uncollected(session: string): string[] {
    const all = [...this.#all.values()];
    const kept = all.filter(({ state }) => state === 'in_progress' || state === 'completed');
    return kept.filter(({ copies }) => !copies.has(session)).map(({ name }) => name);
  }

  /** The state changes when Chromium reports it, so a download that finishes first is still `completed`. */
  cancel(guid: string): void {
    const download = this.#all.get(guid);
    if (download?.state !== 'in_progress') return;
    download.isCancelledByPerson = true;
    this.browser.session.sendMayFail('Browser.cancelDownload', { guid, browserContextId: download.browserContextId });
  }

  #began(guid: string, frameId: string, name: string, url: string): void {
    const { browser } = this;
    const tab = browser.tabOf(frameId);
    const browserContextId = tab?.user.contextId;
    if (this.#all.size >= MAX_DOWNLOADS) {
      const [oldest] = [...this.#all].find(([, { state }]) => state !== 'in_progress') ?? [];
      if (!oldest) return browser.session.sendMayFail('Browser.cancelDownload', { guid, browserContextId });
      this.#all.delete(oldest);
    }
    this.#all.set(guid, {
      name,
      url,
      browserContextId,
      bytes: 0,
      totalBytes: 0,
      state: 'in_progress',
      copies: new Copies(),
    });
    browser.owner.downloadChanged(guid, 'began');
    // A link that opens in a new tab downloads from there, and that tab closes at once.
    for (const source of [tab, browser.tabOf(tab?.target.openerId ?? '')]) source?.observe({ kind: 'download', name });
  }

  #progressed({ guid, receivedBytes: bytes, totalBytes, state }: Progress): void {
    const download = this.#all.get(guid);
    if (download?.state !== 'in_progress') return;
    if (state === 'canceled' && !download.isCancelledByPerson)
      download.failure ??= this.#whyInterrupted(download.url, Math.max(bytes, download.bytes), totalBytes);
    this.#totalBytes += bytes - download.bytes;
    download.bytes = bytes;
    download.totalBytes = totalBytes;
    const { maxDownloadBytes = Infinity } = this.browser.files;
    if (this.#totalBytes > maxDownloadBytes) {
      const advice = 'Close the browser with browser_window, or ask the person to raise the setting maxFilesMb.';
      const limit = `One browser's downloads may come to ${maxDownloadBytes / 2 ** 20} MB.`;
      download.failure = {
        forAgent: `LIMIT_REACHED: ${limit} ${advice}`,
        forPerson: `${limit} The setting maxFilesMb raises that.`,
      };
    }
    if (state === 'completed') download.state = download.failure ? 'failed' : 'completed';
    else if (state === 'canceled') {
      download.state = download.failure ? 'failed' : 'cancelled';
      this.#totalBytes -= bytes;
    } else if (download.failure)
      this.browser.session.sendMayFail('Browser.cancelDownload', { guid, browserContextId: download.browserContextId });
    this.browser.owner.downloadChanged(guid, state === 'inProgress' ? 'progressed' : 'ended');
    this.#changes.notify();
  }

  /** CDP reports every interruption as `canceled`, with no reason, so the reason is sought on the disk and in the proxy. */
  #whyInterrupted(url: string, receivedBytes: number, totalBytes: number): Failure {
    const { files, owner } = this.browser;
    const stopped = `It stopped after ${receivedBytes}${totalBytes ? ` of ${totalBytes}` : ''} bytes`;
    const freeBytes = files.freeBytes?.() ?? Infinity;
    if (freeBytes < Math.max(receivedBytes, totalBytes) + MIN_FREE_BYTES)
      return {
        forAgent: `${stopped}: the disk of the browser's temporary folder has no room for it. Ask the person to make room there.`,
        forPerson: "The disk of the browser's temporary folder has no room for it.",
      };
    const cause = owner.explainFailure(url);
    if (cause) return { forAgent: `${stopped}: ${cause}`, forPerson: `The connection failed (${cause}).` };
    return {
      forAgent: `${stopped}: the server refused it, the connection broke, or the browser could not write the file.`,
      forPerson: receivedBytes
        ? 'The connection broke before the whole file had come.'
        : 'The server refused it, or the connection broke.',
    };
  }
}

function requireFolder(folder: string, downloads: Download[]): void {
  const extension = posix.extname(folder).toLowerCase();
  if (extension && downloads.some(({ name }) => name.toLowerCase().endsWith(extension)))
    throw invalidArgument(`${quote(folder)} looks like a file. Give a folder as path: each file keeps its own name.`);
}
