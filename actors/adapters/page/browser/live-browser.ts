import type { Readable } from 'node:stream';
import type { Bytes } from '../../../../protocol/agent-files.ts';
import type { DownloadState } from '../../../../protocol/panel-state.ts';
import type { CdpBrowser } from './browser.ts';
import { CdpPage } from './cdp-page.ts';
import type { Session } from '../cdp/session.ts';
import type { Page } from '../driver.ts';
import { openDevToolsOrigin, readDevToolsFile } from './devtools-files.ts';
import type { Downloads } from './downloads.ts';
import { Display } from '../view/display.ts';
import { CdpLivePage } from '../view/live-page.ts';
import { PersonSteps } from '../view/person-steps.ts';
import type { LiveBrowser, LivePage, PersonLog } from '../live.ts';

export class CdpLiveBrowser implements LiveBrowser {
  readonly #pages = new WeakMap<Page, LivePage>();
  readonly #display: Display;
  #personLog: PersonLog | undefined;
  #devToolsOrigin: Promise<Session> | undefined;

  constructor(
    private readonly browser: CdpBrowser,
    private readonly downloaded: Pick<Downloads, 'all' | 'cancel'>,
  ) {
    this.#display = new Display(browser);
  }

  recordPerson(log: PersonLog): void {
    this.#personLog ??= log;
  }

  page(page: Page): LivePage {
    if (!(page instanceof CdpPage)) throw new Error('That page belongs to another driver');
    const live =
      this.#pages.get(page) ??
      new CdpLivePage(page.tab, new PersonSteps(page.tab, page.aftermath, () => this.#personLog), this.#display);
    this.#pages.set(page, live);
    return live;
  }

  downloads(): DownloadState[] {
    return [...this.downloaded.all].map(([id, { name, bytes, totalBytes, state, failure }]) => ({
      id,
      name,
      bytes,
      totalBytes,
      state,
      reason: failure?.forPerson,
    }));
  }

  cancelDownload(id: string): void {
    this.downloaded.cancel(id);
  }

  watchDownloads(changed: () => void): () => void {
    return this.browser.session.on('Browser.downloadProgress', changed);
  }

  readDownload(id: string): Promise<Readable> {
    return this.browser.files.readDownload(id);
  }

  putUpload(name: string, bytes: Bytes, folder: string, modifiedAt?: number): Promise<string> {
    return this.browser.files.putUpload(name, bytes, folder, modifiedAt);
  }

  async devToolsFile(path: string): Promise<Uint8Array | undefined> {
    return readDevToolsFile(await (this.#devToolsOrigin ??= openDevToolsOrigin(this.browser)), path);
  }
}
