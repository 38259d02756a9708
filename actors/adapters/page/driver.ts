import type { AgentFiles } from '../../../protocol/agent-files.ts';
import type { Deadline } from '../../../protocol/deadline.ts';
import type { News, SocketClose } from '../../../protocol/observations.ts';
import type { Block, ToolOutput } from '../../../protocol/result.ts';
import type { Route } from '../../../protocol/routes.ts';
import type { Cookie, StorageItem } from '../../../protocol/storage-state.ts';
import type { LateObservation, MarkedElement } from '../../../protocol/steps.ts';
import type { PageCall } from '../../../protocol/tools/page-tools.ts';
import type { RequestInitiator } from '../egress/initiator-log.ts';
import type { ServerTls } from '../egress/server-tls.ts';
import type { Sidecar } from '../sidecar/sidecar.ts';
import type { LiveBrowser } from './live.ts';
import type { ClipEncoder, Filming, FilmListener } from './video.ts';

/** Page automation as the actors see it. They decide when a call may run; the driver knows how. */
export interface PageDriver {
  /** Resolves once the browser's first, blank tab is ready and has been announced through `tabOpened`. */
  connect(sidecar: Pick<Sidecar, 'cdp' | 'files' | 'traits'>, owner: BrowserOwner): Promise<Pages>;
}

/** The callbacks through which a browser uses, and reports to, the actor that runs it. */
export interface BrowserOwner {
  /** Returns a number that no ref of this workspace has had. */
  nextRef(): number;
  nextTabId(): string;
  /** Fetches for a page (a source map), by the same route and rules as the page itself. Rejects unless it gets a 200. */
  fetch(url: string, options: { page: string; maxBytes: number; signal: AbortSignal }): Promise<Uint8Array>;
  /** Why the proxy last failed or refused to connect to this URL's host and port. Chromium only knows that it did. */
  explainFailure(url: string): string | undefined;
  /** Whether the proxy is still trying to connect for this URL. Chromium takes the proxy for the server. */
  isConnecting?(url: string): boolean;
  /** The certificate that the local https server of this URL showed to the proxy. */
  serverTls?(url: string): ServerTls | undefined;
  /** Reports a request's initiator to the proxy, which cannot always tell it from the headers. */
  requestSeen?(initiator: RequestInitiator): void;
  /** How the WebSocket with this `Sec-WebSocket-Key` closed, if the proxy could read it. */
  socketClose?(key: string): SocketClose | undefined;
  /** Keeps the browser awake for a pending request, until the returned function is called or `requestMs` has passed. */
  stayAwake(): () => void;
  /**
   * The person's input changed a password, card or one-time-code field, or answered an HTTP sign-in. `field` is a stable
   * id of that field within this browser. From now on the value is masked in all text that leaves the host.
   */
  secretEntered(field: string, value: string): void;
  /** Masks those values. Replies are masked anyway: this is for a text that is about to be paged or searched. */
  maskSecrets(text: string): string;
  /** The rules of the session that owns a tab, if one does. */
  routesOf?(tab: string): RouteRules | undefined;
  /** Every tab is announced, whoever opened it, before `openTab` resolves and before any of its events. */
  tabOpened(page: Page, opener: Page | undefined): void;
  tabChanged(page: Page, change: PageChange): void;
  downloadChanged(id: string, change: 'began' | 'progressed' | 'ended'): void;
}

/** Each change is reported before the call that caused it settles. `recovered` follows `crashed` after a navigation. */
export type PageChange = 'dialog.opened' | 'dialog.closed' | 'crashed' | 'recovered' | 'closed';

export interface CallContext {
  /** When this ends, stop, start nothing more, and reject with its signal's reason. */
  deadline: Deadline;
  files: AgentFiles;
  /** The agent's setting of that name, which decides where a long result is cut. */
  maxResultBytes?: number;
  /** Identifies the session or task that gets the reply. What the reply shows is not news to it afterwards. */
  reader?: object;
  /** Called with what goes wrong in the tab after this call has been answered, until another action follows it. */
  onLate?: (found: LateObservation[]) => void;
  /** If set, it is called with each target before any input is sent there, and refuses by throwing. */
  checkTarget?: TargetCheck;
  /** Decides whether a download that this call starts in the person's own browser may proceed. */
  mayDownload?: (origin: string) => boolean;
}

export interface DownloadsContext extends Pick<CallContext, 'deadline' | 'files'> {
  session: string;
  /** A folder of the agent's project to save the files in, instead of its private downloads folder. */
  folder?: string;
}

export interface PickContext extends Pick<CallContext, 'deadline'> {
  /** The project's folder, from which source paths start. */
  root: string;
}

export interface MarkContext extends PickContext {
  /** `describe` resolves to undefined if the element has gone. */
  onChosen: (ref: string, describe: () => Promise<Mark | undefined>) => void;
  /** Returns the refs of the elements that are marked, or are about to be. */
  marked: () => string[];
}

/** An element that the person has pointed at. */
export interface Mark extends MarkedElement {
  ref: string;
  /** Only a pick has these. */
  styles?: string[];
  picture?: Block;
}

/** What an action is about to act on. */
export interface ActionTarget {
  /** The origin of the frame that gets the input. */
  origin: string;
  /** The element's role and name. */
  label?: string;
  /** Whether the element is a password, card or one-time-code field. */
  isSecret?: boolean;
  /** What the input would also trigger. */
  also?: 'submit' | 'download';
}

export type TargetCheck = (target: ActionTarget) => void;

/** One rule of `browser_route`. */
export interface RouteRule {
  readonly route: Route;
  readonly body?: Uint8Array;
  /** How many requests it has been applied to. */
  hits: number;
  /** Aborts when the rule is removed, which ends its delays. */
  readonly removed: AbortSignal;
}

/** One session's rules. */
export interface RouteRules {
  readonly inForce: readonly RouteRule[];
  /** The latest rule in force that matches. */
  find(method: string, url: string): RouteRule | undefined;
}

/** A change to one origin's localStorage or sessionStorage. With only an `origin`, it just reads. */
export interface StorageEdit {
  origin: string;
  set?: StorageItem[];
  remove?: (name: string) => boolean;
}

/** One user's cookies and web storage. An edit returns the items as they were before it. */
export interface UserStorage {
  readonly user: {
    readonly name?: string;
    /** The origins that may have localStorage: the latest that were shown or written to. */
    readonly origins: string[];
    readonly hasForgottenOrigins: boolean;
    isUsedByPerson: boolean;
  };
  cookies(): Promise<Cookie[]>;
  /** Sets none, and rejects, if one is malformed. Returns those that the browser's policy then dropped. */
  setCookies(cookies: Cookie[]): Promise<Cookie[]>;
  deleteCookies(cookies: Cookie[]): Promise<void>;
  editLocal(edits: StorageEdit[]): Promise<StorageItem[][]>;
  editSession(tab: string, edit: StorageEdit): Promise<StorageItem[]>;
}

/** The tabs of one browser. */
export interface Pages {
  /** A `user` has cookies and storage of its own, and is created on first use. */
  openTab(user?: string): Promise<Page>;
  /** Rejects if there is no such user, unless `mayCreate`. */
  storageOf?(user: string | undefined, options: { mayCreate: boolean; deadline: Deadline }): Promise<UserStorage>;
  /** Call when what `BrowserOwner.routesOf` returns may have changed. */
  refreshRoutes?(): void;
  /** The result of `browser_downloads`. Finished files are copied to the agent's side, once for each session. */
  downloads(waitMs: number, context: DownloadsContext): Promise<Block[]>;
  /** The names of the downloads that this session would lose with the browser. */
  uncollectedDownloads?(session: string): string[];
  /** Resolves if the browser itself answers, whatever its pages are doing. */
  ping(): Promise<void>;
  /** After a resume, lets pages handle queued messages, such as a hot reload. Bounded, and never rejects. */
  catchUp(pausedMs: number): Promise<void>;
  /** The same tabs, for a person to watch and drive. A driver that has no pictures to show leaves this out. */
  live?(): Promise<LiveBrowser>;
  /** Returns an encoder that works in a hidden tab. A driver that has no pictures to show leaves this out. */
  encoder?(): Promise<ClipEncoder>;
  /** In the person's own browser: the tab of a CDP target that the extension has attached. */
  tabOfTarget?(target: string): Promise<Page>;
  /** In the person's own browser: whether a download that the extension holds may go on. */
  mayDownload?(target: string, frame: string, name: string): boolean;
  /** Closes the connection and cancels every timer. Running calls reject. */
  disconnect(): void;
}

export interface Page {
  readonly id: string;
  /** The person had this tab open in their own browser, so Porthole must not close it. */
  readonly isBorrowed?: boolean;
  /** Why the person's own browser has taken the tab away although it is still open, and what to do. */
  readonly lossCause?: string;
  /** Undefined for the default user. */
  readonly user?: string;
  readonly routeRules?: RouteRules;
  /** Throws, with the reason, if no `browser_route` rule could apply in the present document. */
  requireRoutable?(): void;
  /** The address of its main frame. */
  readonly url: string;
  /** Needs no answer from the page, so it works on a stuck one. */
  describe(): Promise<{ title: string; url: string }>;
  /** Completes "The page shows ...", as in `a confirm dialog "Delete?"`, while one is open. */
  readonly dialog: string | undefined;
  /**
   * Runs a tool whose turn has come; `navigate` gets an absolute URL that policy has allowed. Rejects with a
   * `PortholeError`. It settles promptly when a dialog opens, or when the tab crashes or closes.
   */
  run(call: PageCall, context: CallContext): Promise<ToolOutput>;
  /** Returns what this reader has not been told of the tab, and marks it as told. Bounded, and never rejects. */
  takeNews(reader: object): Promise<News | undefined>;
  /** Lets the person point at an element, and describes it. Resolves to undefined if they press Escape. */
  pick(context: PickContext): Promise<Mark | undefined>;
  /** Lets the person point at any number of elements, until the deadline ends. */
  mark(context: MarkContext): void;
  /**
   * Whether the focus is in an editable field, in any frame. Resolves true if the page does not answer promptly or
   * shows a dialog, and never rejects.
   */
  hasCaret(): Promise<boolean>;
  /** A tab is private while the person has control of it, or is asked to take it. What its page logs is not recorded. */
  setPrivate(isPrivate: boolean): void;
  /** Films the tab until that is stopped, which lets an idle browser sleep. `timeoutMs` bounds each screenshot. */
  film?(listener: FilmListener, timeoutMs: number): Promise<Filming>;
  /** Closes even a stuck page, without `beforeunload`. Resolves after `closed` has been reported. */
  close(): Promise<void>;
}
