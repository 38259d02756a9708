import { json, type Block } from '../../../../protocol/result.ts';
import type { CallContext } from '../driver.ts';
import { Condition } from '../cdp/waiting.ts';
import { clip } from '../../../../protocol/quote.ts';
import type { CdpBrowser } from './browser.ts';
import { PdfDownloads, type ListedDownload } from './pdf-downloads.ts';

const MAX_DOWNLOADS = 100;
const MAX_NAME_CHARS = 200;

interface Download {
  name: string;
  bytes: number;
  state: 'in_progress' | 'completed' | 'failed';
  /** Why Porthole cancelled the download, if it did. */
  error?: string;
  /** The path of the copy on the agent's machine. */
  path?: Promise<string>;
  /** An agent has been told how the download ended. */
  isReported?: boolean;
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
    const { session, files } = this.browser;
    session.on('Browser.downloadWillBegin', ({ guid, frameId, suggestedFilename }) =>
      this.#began(guid, frameId, clip(suggestedFilename, MAX_NAME_CHARS)),
    );
    session.on('Browser.downloadProgress', ({ guid, receivedBytes, state }) =>
      this.#progressed(guid, receivedBytes, state),
    );
    // Files are stored under their ids, so a name that a page chose never becomes a path here.
    const behavior = { behavior: 'allowAndName', downloadPath: files.downloadFolder, eventsEnabled: true } as const;
    await session.send('Browser.setDownloadBehavior', behavior);
  }

  /** Lists the downloads. With `waitMs`, first waits until an unreported one has ended and none is in progress. */
  async list(waitMs: number, context: CallContext): Promise<Block[]> {
    const all = () => [...this.#all.values()];
    const hasUnreported = () =>
      (this.#pdfs.hasUnreported || all().some(({ isReported }) => !isReported)) &&
      all().every(({ state }) => state !== 'in_progress');
    if (waitMs)
      await this.#changes.until(hasUnreported, waitMs, AbortSignal.any([context.deadline.signal, this.browser.ended]));
    const listed: ListedDownload[] = [];
    for (const [guid, download] of this.#all) {
      const { name, bytes, state, error } = download;
      const path = state === 'completed' ? await this.#keep(guid, download, context) : null;
      download.isReported = state !== 'in_progress';
      listed.push({ name, path, bytes, state, error });
    }
    return [json([...listed, ...(await context.deadline.race(this.#pdfs.list(context.files)))])];
  }

  #keep(guid: string, download: Download, { files }: CallContext): Promise<string> {
    return (download.path ??= this.browser.files
      .readDownload(guid)
      .then((bytes) => files.keepDownload(download.name, bytes))
      .catch((error: unknown) => {
        download.path = undefined;
        throw error;
      }));
  }

  #began(guid: string, frameId: string, name: string): void {
    const { browser } = this;
    if (this.#all.size >= MAX_DOWNLOADS) {
      const [oldest] = [...this.#all].find(([, { state }]) => state !== 'in_progress') ?? [];
      if (!oldest) return browser.session.sendMayFail('Browser.cancelDownload', { guid });
      this.#all.delete(oldest);
    }
    this.#all.set(guid, { name, bytes: 0, state: 'in_progress' });
    browser.owner.downloadChanged(guid, 'began');
    const tab = browser.tabOf(frameId);
    // A link that opens in a new tab downloads from there, and that tab closes at once.
    for (const source of [tab, browser.tabOf(tab?.target.openerId ?? '')]) source?.observe({ kind: 'download', name });
  }

  #progressed(guid: string, bytes: number, state: 'inProgress' | 'completed' | 'canceled'): void {
    const download = this.#all.get(guid);
    if (download?.state !== 'in_progress') return;
    this.#totalBytes += bytes - download.bytes;
    download.bytes = bytes;
    const { maxDownloadBytes = Infinity } = this.browser.files;
    if (this.#totalBytes > maxDownloadBytes) {
      const advice = 'Close the browser with browser_window, or ask the person to raise the setting maxFilesMb.';
      download.error = `LIMIT_REACHED: One browser's downloads may come to ${maxDownloadBytes / 2 ** 20} MB. ${advice}`;
    }
    if (state === 'completed') download.state = download.error ? 'failed' : 'completed';
    else if (state === 'canceled') {
      download.state = 'failed';
      this.#totalBytes -= bytes;
    } else if (download.error) this.browser.session.sendMayFail('Browser.cancelDownload', { guid });
    this.browser.owner.downloadChanged(guid, state === 'inProgress' ? 'progressed' : 'ended');
    this.#changes.notify();
  }
}
