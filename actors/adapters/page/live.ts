// A browser as the person sees and drives it. Nothing here queues behind an agent's calls.
import type { Readable } from 'node:stream';
import type { Bytes } from '../../../protocol/agent-files.ts';
import type {
  DownloadState,
  Found,
  Hover,
  MenuImage,
  PageState,
  SiteInformation,
} from '../../../protocol/panel-state.ts';
import type { AskedPermission } from '../../../protocol/prompts.ts';
import type { LateObservation, Step } from '../../../protocol/steps.ts';
import type { Answer, DeviceChoice, Move, PageInput, Room, SiteAnswer, ZoomStep } from '../../../protocol/viewer.ts';
import type { Page } from './driver.ts';

/** Where the person's steps go. */
export interface PersonLog {
  isRecording(tab: string): boolean;
  /** Returns undefined unless `isRecording`. `flush` must end the step promptly, as a recording is about to be read. */
  begin(tab: string, tool: string, flush: () => Promise<void>): PersonStep | undefined;
}

export interface PersonStep {
  end: (details: Pick<Step, 'effect' | 'replay'>) => void;
  addLate: (found: LateObservation[]) => void;
  /** Reopens a step that has ended, so that it can end anew. Returns undefined if another step has followed it. */
  resume: (flush: () => Promise<void>) => PersonStep | undefined;
}

export interface LiveBrowser {
  /** Records what the person does in any of its pages from now on, whenever `log` wants it. */
  recordPerson(log: PersonLog): void;
  /** Returns the same object to every viewer of a page. */
  page(page: Page): LivePage;
  downloads(): DownloadState[];
  /** Returns a function that unsubscribes. */
  watchDownloads(changed: () => void): () => void;
  /** Does nothing if the download has ended. */
  cancelDownload(id: string): void;
  readDownload(id: string): Promise<Readable>;
  /** Stores a file in `folder`, a checked relative path. Returns a path to pass to `LivePage.answer` or `drop`. */
  putUpload(name: string, bytes: Bytes, folder: string, modifiedAt?: number): Promise<string>;
  /** Reads a file of the DevTools front end. This opens a tab, so use a browser that serves no workspace. */
  devToolsFile(path: string): Promise<Uint8Array | undefined>;
}

export interface Picture {
  jpeg: Uint8Array;
  /** The viewport's size, in CSS pixels. */
  width: number;
  height: number;
}

/** A viewer that is showing a page. */
export interface ScreencastClient {
  picture(picture: Picture): void;
  hover(hover: Hover): void;
  copied(text: string): void;
  notice(text: string): void;
}

export interface LivePage {
  readonly id: string;
  /** Up to date only while `watch` has a subscriber. */
  readonly state: PageState;
  /** A `data:` URL. */
  readonly icon: string | undefined;
  /** `watch` and `show` each return a function that unsubscribes. */
  watch(changed: () => void): () => void;
  show(client: ScreencastClient): () => void;
  /** Resizes the viewport, unless its size is fixed. `undefined` restores the default size. */
  fit(room: Room | undefined): void;
  /** Throws if the size is fixed. */
  zoom(step: ZoomStep): void;
  setDevice(choice: DeviceChoice): Promise<void>;
  /** Begins Find in page. `report` gets undefined when there is no longer a result, as after a navigation. */
  search(report: (found: Found | undefined) => void): Search;
  /** Calls `press`, which sends a key, and resolves with whether the page prevented its default action. */
  keepsShortcut(press: () => void): Promise<boolean>;
  input(input: PageInput, from: ScreencastClient): void;
  /** An answer to a question that has gone is dropped. */
  answer(answer: Omit<Answer, 'uploads'>, files: string[]): Promise<void>;
  /** Drops files and folders at a point of the picture. Rejects if the page takes none there. */
  drop(at: { x: number; y: number }, files: string[]): Promise<void>;
  /** The image that the latest context menu was opened on. */
  menuImage(): Promise<MenuImage>;
  /** Takes an absolute URL that policy has allowed. Resolves once the navigation has been asked for. */
  navigate(url: string): Promise<void>;
  /** A reload that would send a POST again only asks the person. */
  go(move: Move): Promise<void>;
  /** Runs the page's `beforeunload` handlers. If one objects, calls `onAsk` and resolves with the person's answer. */
  mayClose(onAsk: () => void): Promise<boolean>;
  site(): Promise<SiteInformation>;
  /** Answers `state.request`. */
  answerSite(answer: SiteAnswer): void;
  /** Forgets the person's choice for the page's origin and user. */
  resetPermission(name: AskedPermission): Promise<void>;
  /** Returns the PDF that the frame shows, or else the whole page as a PDF. */
  print(frame?: string): Promise<Uint8Array>;
  /** Opens a CDP session for DevTools, confined to this tab. */
  inspect(listener: { message(json: string): void; closed(): void }): Promise<Inspection>;
}

export interface Search {
  /** `step` is how many matches to move on by, if the query is the same as before. */
  find(query: string, step: number): void;
  end(): void;
}

export interface Inspection {
  send(json: string): void;
  close(): void;
}
