// A browser as a person sees and drives it. Nothing here waits for a turn: the person goes first.
import type { Readable } from 'node:stream';
import type { Bytes } from '../../../protocol/agent-files.ts';
import type { DownloadState, Hover, PageState, SiteInformation } from '../../../protocol/panel-state.ts';
import type { Answer, Move, PageInput, Room } from '../../../protocol/viewer.ts';
import type { Page } from './driver.ts';

export interface LiveBrowser {
  /** Every viewer gets the same one for a page. */
  page(page: Page): LivePage;
  downloads(): DownloadState[];
  /** Gives the function that stops that. */
  watchDownloads(changed: () => void): () => void;
  readDownload(id: string): Promise<Readable>;
  /** Gives the path that `answer` takes. */
  putUpload(name: string, bytes: Bytes): Promise<string>;
  /** A file of DevTools' own interface, if there is such. It opens a tab, so it is for a browser that serves nobody. */
  devToolsFile(path: string): Promise<Uint8Array | undefined>;
}

export interface Picture {
  jpeg: Uint8Array;
  /** Of the viewport, in CSS pixels. */
  width: number;
  height: number;
}

/** Whoever has a page on show. */
export interface ScreencastClient {
  picture(picture: Picture): void;
  hover(hover: Hover): void;
  copied(text: string): void;
}

export interface LivePage {
  readonly id: string;
  /** Kept up to date only while it is watched. */
  readonly state: PageState;
  /** A `data:` URL. */
  readonly icon: string | undefined;
  /** Gives the function that stops that, as does `show`. */
  watch(changed: () => void): () => void;
  show(client: ScreencastClient): () => void;
  /** The viewport takes this size unless an agent pinned one. Without a room it goes back to the usual size. */
  fit(room: Room | undefined): void;
  input(input: PageInput, from: ScreencastClient): void;
  /** An answer to a question that has gone is dropped. */
  answer(answer: Omit<Answer, 'uploads'>, files: string[]): Promise<void>;
  /** Takes an absolute URL that policy has allowed. Resolves once the navigation has been asked for. */
  navigate(url: string): Promise<void>;
  go(move: Move): Promise<void>;
  site(): Promise<SiteInformation>;
  /** A conversation in the DevTools protocol, confined to this tab. */
  inspect(listener: { message(json: string): void; closed(): void }): Promise<Inspection>;
}

export interface Inspection {
  send(json: string): void;
  close(): void;
}
