import type { Protocol } from 'devtools-protocol';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { hasFailed, isApiRequest, type NetworkRequest } from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import { maskPayload } from '../../../../protocol/redaction/http.ts';
import { optional, type Session } from '../cdp/session.ts';
import { BackgroundActivity } from './background-activity.ts';
import { initiatorOf } from './initiator.ts';
import type { RecorderContext } from './recorder-context.ts';

const MAX_URL_CHARS = 2_000;
const MAX_EARLY_HEADERS = 100;
export const MAX_BODY_CHARS = 8_000;

/** A larger body is read only when it is asked for, and only while its page is still there. */
const MAX_EAGER_BODY_BYTES = 256 * 1024;

const BUFFERS = { maxTotalBufferSize: 32 * 1024 ** 2, maxResourceBufferSize: 8 * 1024 ** 2, maxPostDataSize: 65_536 };

const NOT_RECORDED = '[not recorded: the person had control]';

const PROXY_FAILURE = /ERR_(SOCKS|PROXY)_/;

/** The parts of a request that are not plain data, and so are kept beside the log. */
interface Internals {
  session: Session;
  /** The page was sending this request over and over anyway. */
  isBackground?: () => boolean;
  body?: Promise<string | undefined>;
}

/** Records the requests of a tab, its frames and its workers in the tab's log, and reads their bodies. */
export class NetworkRecorder {
  /** How many requests the log has evicted that `listed` would have had. */
  dropped = 0;
  /** When a request last began or ended. */
  activeAt = 0;
  /** When a socket or an event stream last delivered a message. */
  pushedAt = 0;
  #clearedAt = 0;
  readonly #internals = new WeakMap<NetworkRequest, Internals>();
  readonly #latest = new Map<string, NetworkRequest>();
  readonly #open = new Set<NetworkRequest>();
  readonly #earlyHeaders = new BoundedMap<string, Protocol.Network.Headers>(MAX_EARLY_HEADERS);
  readonly #background = new BackgroundActivity();

  constructor(private readonly context: RecorderContext) {
    context.log.onEvict((evicted) => {
      if (evicted.kind !== 'request.began') return;
      const { request, seq } = evicted;
      if (seq > this.#clearedAt) this.dropped += 1;
      this.#open.delete(request);
      if (this.find(request.id) === request) this.#latest.delete(request.id);
    });
  }

  /** The requests since `clear`. */
  get listed(): NetworkRequest[] {
    return this.context.log.since(this.#clearedAt, 'request.began').map(({ request }) => request);
  }

  get open(): NetworkRequest[] {
    return [...this.#open];
  }

  isBackground(request: NetworkRequest): boolean {
    return this.#internals.get(request)?.isBackground?.() ?? false;
  }

  find(id: string): NetworkRequest | undefined {
    return this.#latest.get(id);
  }

  /** The requests stay in the log, since a page's status and its scripts' source maps are found through them. */
  clear(): void {
    this.#clearedAt = this.context.log.cursor;
    this.dropped = 0;
  }

  /** The tab has become private. A response that is still open, such as a long poll, may yet carry what the person enters. */
  beginGap(): void {
    for (const request of this.#open) {
      const internals = this.#internals.get(request);
      if (internals) internals.body = Promise.resolve(NOT_RECORDED);
    }
  }

  /** The start of a text response, with credentials masked. */
  async bodyOf(request: NetworkRequest): Promise<string | undefined> {
    const shorten = (body: string | undefined) => body && maskPayload(clip(body, MAX_BODY_CHARS));
    const internals = this.#internals.get(request);
    const body = await (internals?.body ?? this.wholeBodyOf(request).then(shorten));
    if (internals && request.endedAt) internals.body = Promise.resolve(body);
    return body;
  }

  async wholeBodyOf(request: NetworkRequest): Promise<string | undefined> {
    const { id: requestId, endedAt, mimeType = '', bytes = 0 } = request;
    const session = this.#internals.get(request)?.session;
    // Asking for the start of an open response makes Chromium send all the rest of it too.
    if (!endedAt && bytes > MAX_EAGER_BODY_BYTES) return undefined;
    if (!/^$|^text\/|json|xml|script|urlencoded/.test(mimeType) || this.find(requestId) !== request || !session)
      return undefined;
    const partial = endedAt ? undefined : await optional(session.send('Network.streamResourceContent', { requestId }));
    if (partial) return decode(partial.bufferedData);
    const reply = await optional(session.send('Network.getResponseBody', { requestId }));
    return reply?.base64Encoded ? decode(reply.body) : reply?.body;
  }

  follow(session: Session): void {
    this.#followRequests(session);
    this.#followSockets(session);
    session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.#background.forget();
      const isLeftBehind = ({ frameId, loaderId }: NetworkRequest) =>
        loaderId !== frame.loaderId && (frameId === frame.id || !frame.parentId);
      this.#abandon((request) => isLeftBehind(request) && request.id !== this.context.frames.main.pending?.loaderId);
    });
    session.on('Page.frameDetached', ({ frameId, reason }) =>
      this.#abandon((request) => reason === 'remove' && request.frameId === frameId),
    );
    session.onClose(() => this.#abandon((request) => this.#internals.get(request)?.session === session));
    session.sendMayFail('Network.enable', BUFFERS);
  }

  #followRequests(session: Session): void {
    session.on('Network.requestWillBeSent', (event) => this.#began(session, event));
    session.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      const request = this.find(requestId);
      if (request) request.requestHeaders = headers;
      else this.#earlyHeaders.set(requestId, headers);
    });
    session.on('Network.responseReceivedExtraInfo', ({ requestId, headers, statusCode }) =>
      this.#update(requestId, (request) => {
        if (statusCode < 300 || statusCode > 399) request.responseHeaders = headers;
      }),
    );
    session.on('Network.responseReceived', ({ requestId, response }) =>
      this.#update(requestId, (request) => {
        recordResponse(request, response);
        // The server of `file:` pages is Porthole's own, and knows why it refused.
        if (response.status === 403) request.failure = this.context.proxy.explainFailure(request.url);
      }),
    );
    session.on('Network.dataReceived', ({ requestId, dataLength }) => {
      const request = this.find(requestId);
      if (request) Object.assign(request, { lastDataAt: performance.now(), bytes: (request.bytes ?? 0) + dataLength });
    });
    session.on('Network.loadingFinished', ({ requestId }) =>
      this.#update(requestId, (request) => {
        this.#end(request);
        const internals = this.#internals.get(request);
        if (!internals) return;
        internals.session = session;
        // Chromium discards bodies on navigation, and the request that failed just before one is often the one to read.
        const isWorthKeeping = isApiRequest(request) || (request.status ?? 0) >= 400;
        if (isWorthKeeping && (request.bytes ?? 0) <= MAX_EAGER_BODY_BYTES) internals.body ??= this.bodyOf(request);
      }),
    );
    session.on('Network.loadingFailed', (event) =>
      this.#update(event.requestId, (request) => {
        if (event.canceled) request.cancelled = request.status === undefined;
        else if (!event.errorText.includes('HTTP_RESPONSE_CODE')) request.failure = this.#causeOf(event, request.url);
        this.#end(request);
      }),
    );
  }

  #followSockets(session: Session): void {
    const pushed = () => {
      this.pushedAt = performance.now();
      this.context.notify();
    };
    session.on('Network.webSocketCreated', ({ requestId: id, url }) =>
      this.#add({ id, url, method: 'GET', type: 'WebSocket', loaderId: '' }, { session }),
    );
    session.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) =>
      this.#update(requestId, (request) => recordResponse(request, { ...response, mimeType: 'socket' })),
    );
    session.on('Network.webSocketFrameError', ({ requestId, errorMessage: errorText }) =>
      this.#update(requestId, (request) => (request.failure = this.#causeOf({ errorText }, request.url))),
    );
    session.on('Network.webSocketClosed', ({ requestId }) => this.#update(requestId, (socket) => this.#end(socket)));
    session.on('Network.webSocketFrameReceived', pushed);
    session.on('Network.eventSourceMessageReceived', pushed);
  }

  #began(session: Session, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId: id, redirectResponse, loaderId, frameId, type = 'Other', initiator } = event;
    const { method, url, postDataEntries = [], hasPostData, headers } = event.request;
    if (/^https?:/.test(url)) this.context.proxy.requestSeen?.(initiatorOf(event, this.context.frames.get(frameId)));
    // The browser asks for an icon by itself, and most dev servers have none.
    if (!/^https?:/.test(url) || (type === 'Other' && url.endsWith('/favicon.ico'))) return;
    this.#update(id, (hop) => {
      if (redirectResponse) recordResponse(hop, redirectResponse);
      this.#end(hop);
    });
    // A poll and a button may request the same address, but not with the same call stack.
    const stack = initiator.stack?.callFrames.map((at) => `${at.scriptId}:${at.lineNumber}:${at.columnNumber}`).join();
    const kind = `${method} ${url.split('?', 1).join()} ${stack ?? ''}`;
    const isBackground = type === 'Document' ? undefined : this.#background.note(kind, this.context.currentAction());
    const sent = postDataEntries.map(({ bytes = '' }) => decode(bytes)).join('');
    const body = sent || (hasPostData ? '[a file, or too large to keep]' : undefined);
    const requestBody =
      body && (this.context.privacy.isPrivate ? NOT_RECORDED : maskPayload(clip(body, MAX_BODY_CHARS)));
    const requestHeaders = this.#earlyHeaders.get(id) ?? headers;
    this.#earlyHeaders.delete(id);
    this.#add({ id, method, url, type, loaderId, frameId, requestHeaders, requestBody }, { session, isBackground });
  }

  #add(start: Omit<NetworkRequest, 'beganAt'>, internals: Internals): void {
    this.activeAt = performance.now();
    const request = { ...start, url: clip(start.url, MAX_URL_CHARS), beganAt: this.activeAt };
    if (this.context.privacy.isPrivate) internals.body = Promise.resolve(NOT_RECORDED);
    this.#internals.set(request, internals);
    this.#latest.set(request.id, request);
    this.#open.add(request);
    this.context.log.append({ kind: 'request.began', request });
    this.context.notify();
  }

  #update(id: string, change: (request: NetworkRequest) => void): void {
    const request = this.find(id);
    if (!request) return;
    change(request);
    this.context.notify();
  }

  #end(request: NetworkRequest): void {
    this.activeAt = performance.now();
    if (request.endedAt) return;
    request.endedAt = this.activeAt;
    this.#open.delete(request);
    this.context.log.append({ kind: hasFailed(request) ? 'request.failed' : 'request.ended', request });
  }

  /** Ends the requests of a document that has gone, since Chromium sends no more events for them. */
  #abandon(isLost: (request: NetworkRequest) => boolean): void {
    for (const request of this.open.filter(isLost)) {
      request.cancelled = request.status === undefined;
      this.#end(request);
    }
  }

  #causeOf(
    event: Pick<Protocol.Network.LoadingFailedEvent, 'errorText' | 'blockedReason' | 'corsErrorStatus'>,
    url: string,
  ) {
    const { errorText, blockedReason, corsErrorStatus } = event;
    if (corsErrorStatus) return `blocked by CORS (${corsErrorStatus.corsError})`;
    if (blockedReason) return `blocked (${blockedReason})`;
    const fallback = PROXY_FAILURE.test(errorText) ? 'the connection failed' : errorText;
    return this.context.proxy.explainFailure(url) ?? fallback;
  }
}

const decode = (base64: string) => Buffer.from(base64, 'base64').toString();

function recordResponse(
  request: NetworkRequest,
  response: Pick<Protocol.Network.Response, 'status' | 'mimeType' | 'headers'>,
) {
  request.status = response.status;
  request.mimeType = response.mimeType;
  request.responseHeaders ??= response.headers;
  request.lastDataAt = performance.now();
}
