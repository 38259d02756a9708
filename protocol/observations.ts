// What happened in a tab, as plain data. Times are milliseconds on the host's monotonic clock.
import type { Prompt } from './prompts.ts';

/** Lines and columns count from zero, as in CDP. */
export interface StackFrame {
  url: string;
  lineNumber: number;
  columnNumber: number;
  functionName?: string;
}

export type HttpHeaders = Record<string, string>;

export const headerOf = (headers: HttpHeaders | undefined, lowerCaseName: string): string | undefined =>
  Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === lowerCaseName)?.[1];

export interface SocketClose {
  code: number;
  reason: string;
  /** The page sent the first close frame. */
  isByPage: boolean;
}

export interface SocketMessage {
  direction: 'sent' | 'received';
  text: string;
  /** Effects leave the message out, because the like of it goes by all the time. */
  isNoise: boolean;
}

/** A cookie that a response set and the browser did not store. Its value is never kept. */
export interface RefusedCookie {
  name: string;
  /** Chromium's own names, such as `SameSiteNoneInsecure`. */
  reasons: string[];
}

/** One request and its response so far. Each hop of a redirect is a request of its own, with the same `id`. */
export interface NetworkRequest {
  readonly id: string;
  readonly method: string;
  readonly url: string;
  /** CDP's resource type, such as `Document` or `Fetch`. */
  readonly type: string;
  readonly loaderId: string;
  readonly frameId?: string;
  readonly beganAt: number;
  /** A `browser_route` rule answered, delayed, failed or added headers to the request. */
  isMocked?: boolean;
  requestHeaders?: HttpHeaders;
  requestBody?: string;
  status?: number;
  mimeType?: string;
  responseHeaders?: HttpHeaders;
  /** The start of the response's body. Only an effect's copy of a failed request has it. */
  responseExcerpt?: string;
  bytes?: number;
  /** Why there was no complete response. An HTTP error status alone does not set it. */
  failure?: string;
  /** An error that a response with a 2xx status reports in its body. */
  bodyError?: { protocol: 'GraphQL' | 'JSON-RPC' | 'stream'; message: string };
  /** The response has begun, and its body is still to come as long as the request has not ended. */
  isStreaming?: boolean;
  refusedCookies?: RefusedCookie[];
  /** How many messages a WebSocket has carried, both ways. */
  messages?: number;
  close?: SocketClose;
  /** The page or the browser aborted the request, which is not a failure. */
  cancelled?: boolean;
  lastDataAt?: number;
  endedAt?: number;
}

export const hasFailed = ({ failure, bodyError, status = 0 }: NetworkRequest): boolean =>
  failure !== undefined || bodyError !== undefined || status >= 400;

/** The page's own script made the request, with `fetch` or `XMLHttpRequest`. */
export const isApiRequest = ({ type }: NetworkRequest): boolean => type === 'XHR' || type === 'Fetch';

export const isApiOrStream = (request: NetworkRequest): boolean =>
  isApiRequest(request) || request.type === 'EventSource';

export const isPending = ({ endedAt, status, isStreaming = false }: NetworkRequest): boolean =>
  !endedAt && (status === undefined || isStreaming);

export const CONSOLE_LEVELS = ['debug', 'log', 'info', 'warning', 'error'] as const;
export type ConsoleLevel = (typeof CONSOLE_LEVELS)[number];

export interface ConsoleMessage {
  readonly level: ConsoleLevel;
  /** A call of `console`, an uncaught error or rejection, or a message of the browser's own. */
  readonly source: 'console' | 'uncaught' | 'browser';
  text: string;
  readonly stack: StackFrame[];
  /** The message holds an error object or a trace, so its whole stack is worth showing. */
  readonly showsStack: boolean;
  /** Only `browser_console` shows the message, because a failed request says the same, or it is Porthole's own. */
  readonly isRedundant: boolean;
  /** The page logs this error all the time, so that no action is to blame. */
  recurs: boolean;
  /** How many times in a row it was logged. */
  times: number;
  /** The stack after source mapping, as in `save, /src/cart.ts:12:5`. Only a copy that is to be shown has it. */
  locations?: string[];
}

/** The fields of each kind of observation. A request's observations share one record, which fills in as it proceeds. */
interface FieldsByKind {
  'request.began': { request: NetworkRequest };
  'request.ended': { request: NetworkRequest };
  /** Logged once, as soon as the failure is known: an HTTP error's body may still be open, or have ended before. */
  'request.failed': { request: NetworkRequest };
  'cookie.refused': { request: NetworkRequest; cookie: RefusedCookie };
  /** A rule matched a request but was not applied, for the `person`'s privacy or because other tabs share its worker. */
  'route.skipped': { method: string; url: string; cause: 'person' | 'sharedWorker' };
  'socket.message': { request: NetworkRequest; message: SocketMessage };
  /** A heartbeat, or a message of a dev server's hot-reload socket. */
  'socket.chatter': { request: NetworkRequest; message: SocketMessage };
  /** The server closed an app's socket, or the connection was lost. */
  'socket.closed': { request: NetworkRequest };
  /** A dev server announced new code. */
  hotUpdate: object;
  /** A dev server's error overlay appeared. */
  overlay: { text: string };
  /** The page removed all its content, with no action in progress. */
  blanked: object;
  /** The browser was suspended while this page had something going on. */
  paused: { forMs: number };
  'console.error': { message: ConsoleMessage };
  /** Any level below `error`. */
  'console.message': { message: ConsoleMessage };
  /** Of the main frame. */
  navigation: { url: string; isSameDocument: boolean; isReload: boolean };
  'popup.requested': { url: string };
  'popup.opened': { tab: string; url: string; isClosed: boolean };
  /** Too many pop-ups were open. */
  'popup.blocked': object;
  download: { name: string };
  'dialog.opened': { type: string; message: string };
  'dialog.closed': object;
  /** The page opened the same dialog in a loop, so its script was terminated. */
  'dialog.suppressed': object;
  'prompt.refused': Prompt;
  fileChooser: { frameId: string; isMultiple: boolean; backendNodeId?: number };
}

export type ObservationKind = keyof FieldsByKind;

/** An observation before a log has numbered it. */
export type PageEvent<Kind extends ObservationKind = ObservationKind> = {
  [Each in Kind]: { readonly kind: Each } & FieldsByKind[Each];
}[Kind];

/** One fact about a tab. `seq` counts from 1 in each tab, across all kinds, so a number is a cursor into the log. */
export type Observation<Kind extends ObservationKind = ObservationKind> = PageEvent<Kind> & {
  readonly seq: number;
  readonly at: number;
};

export interface NewsItem {
  /** A copy to show, of the latest of the repeats. */
  observation: Observation;
  times: number;
  /** The observation is of a document that the tab has since left or reloaded. */
  isEarlier: boolean;
}

/** What the person's panel has changed about a tab. Only what has changed is set, beside the viewport as it is now. */
export interface ViewChange {
  /** Null if the person ended the emulation of a device or size. */
  device?: string | null;
  zoom?: number;
  /** Whether the page takes a dark colour scheme from the panel. */
  isDark?: boolean;
  width: number;
  height: number;
  hasTouch: boolean;
}

/** What happened in a tab that a session has not been told. */
export interface News {
  pageUrl: string;
  view?: ViewChange;
  items: NewsItem[];
  /** How many more there were. */
  omitted: number;
}

/** Keeps the observations of the given kinds. */
export function ofKind<Kind extends ObservationKind>(
  observations: readonly Observation[],
  ...kinds: Kind[]
): Observation<Kind>[] {
  return observations.filter((each): each is Observation & Observation<Kind> =>
    kinds.some((kind) => kind === each.kind),
  );
}
