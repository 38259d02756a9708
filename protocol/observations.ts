// What happened in a tab, as plain data. Times are milliseconds on the host's monotonic clock.

/** Lines and columns count from zero, as in CDP. */
export interface StackFrame {
  url: string;
  lineNumber: number;
  columnNumber: number;
  functionName?: string;
}

export type HttpHeaders = Record<string, string>;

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
  /** The page or the browser aborted the request, which is not a failure. */
  cancelled?: boolean;
  lastDataAt?: number;
  endedAt?: number;
}

export const hasFailed = ({ failure, status = 0 }: NetworkRequest): boolean => failure !== undefined || status >= 400;

/** The page's own script made the request, with `fetch` or `XMLHttpRequest`. */
export const isApiRequest = ({ type }: NetworkRequest): boolean => type === 'XHR' || type === 'Fetch';

export const isPending = ({ endedAt, status }: NetworkRequest): boolean => !endedAt && status === undefined;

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
  /** Effects leave the message out: the page logs it all the time, or a failed request says the same. */
  isNoise: boolean;
  /** How many times in a row it was logged. */
  times: number;
  /** The stack after source mapping, as in `save, /src/cart.ts:12:5`. Only a copy that is to be shown has it. */
  locations?: string[];
}

/** The fields of each kind of observation. A request's observations share one record, which fills in as it proceeds. */
interface FieldsByKind {
  'request.began': { request: NetworkRequest };
  'request.ended': { request: NetworkRequest };
  'request.failed': { request: NetworkRequest };
  'console.error': { message: ConsoleMessage };
  /** Any level below `error`. */
  'console.message': { message: ConsoleMessage };
  /** Of the main frame. */
  navigation: { url: string; isSameDocument: boolean };
  'popup.requested': { url: string };
  'popup.opened': { tab: string; url: string; isClosed: boolean };
  /** Too many pop-ups were open. */
  'popup.blocked': object;
  download: { name: string };
  'dialog.opened': { type: string; message: string };
  'dialog.closed': object;
  /** The page opened the same dialog in a loop, so its script was terminated. */
  'dialog.suppressed': object;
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

/** Keeps the observations of the given kinds. */
export function ofKind<Kind extends ObservationKind>(
  observations: readonly Observation[],
  ...kinds: Kind[]
): Observation<Kind>[] {
  return observations.filter((each): each is Observation & Observation<Kind> =>
    kinds.some((kind) => kind === each.kind),
  );
}
