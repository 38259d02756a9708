import type { Protocol } from 'devtools-protocol';
import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import { hasFailed, type NetworkRequest } from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import type { Session } from '../cdp/session.ts';
import { BackgroundActivity } from './background-activity.ts';
import { initiatorOf } from './initiator.ts';
import { MAX_REQUESTS } from './observation-log.ts';
import type { RecorderContext } from './recorder-context.ts';
import { RefusedCookies } from './refused-cookies.ts';
import { bodyOf, causeOf, isStream, recordResponse } from './request-fields.ts';
import { RequestLeases } from './request-leases.ts';
import { ResponseBodies } from './response-bodies.ts';
import { SocketRecorder } from './socket-recorder.ts';

const MAX_URL_CHARS = 2_000;
const MAX_EARLY_HEADERS = 100;

const BUFFERS = { maxTotalBufferSize: 32 * 1024 ** 2, maxResourceBufferSize: 8 * 1024 ** 2, maxPostDataSize: 65_536 };

const ABORTED_BY_RULE = 'aborted by browser_route';

/** The parts of a request that are not plain data, and so are kept beside the log. */
interface Internals {
  session: Session;
  /** The page was sending this request over and over anyway. */
  isBackground?: () => boolean;
  hasLoggedFailure?: boolean;
}

/** Records the requests of a tab, its frames and its workers in the tab's log. */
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
  readonly #earlyMocks = new BoundedMap<string, string>(MAX_REQUESTS);
  readonly #background = new BackgroundActivity();
  readonly #sockets: SocketRecorder;
  readonly #refusedCookies: RefusedCookies;
  readonly leases: RequestLeases;
  readonly bodies = new ResponseBodies({
    sessionOf: (request) => (this.find(request.id) === request ? this.#internals.get(request)?.session : undefined),
    failed: (request) => this.#noteFailure(request),
  });

  constructor(private readonly context: RecorderContext) {
    this.#sockets = new SocketRecorder(context);
    this.#refusedCookies = new RefusedCookies(context.log);
    this.leases = new RequestLeases(context.proxy);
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

  /** Whether the request's server has accepted a connection for it, as far as the proxy can tell. */
  isConnected(id: string): boolean {
    const request = this.find(id);
    return request !== undefined && this.context.proxy.isConnecting?.(request.url) === false;
  }

  isHotReload(request: NetworkRequest): boolean {
    return this.#sockets.isHotReload(request);
  }

  find(id: string): NetworkRequest | undefined {
    return this.#latest.get(id);
  }

  /** Marks one hop of a request, which may be paused before it is announced. */
  markMocked(id: string, url: string): void {
    const request = this.find(id);
    const isThisHop = request?.url === clip(url, MAX_URL_CHARS) && !request.isMocked;
    if (isThisHop) request.isMocked = true;
    else this.#earlyMocks.set(id, clip(url, MAX_URL_CHARS));
  }

  /** The requests stay in the log, since a page's status and its scripts' source maps are found through them. */
  clear(): void {
    this.#clearedAt = this.context.log.cursor;
    this.dropped = 0;
  }

  /** The tab has become private. A response that is still open, such as a long poll, may yet carry what the person enters. */
  beginGap(): void {
    for (const request of this.#open) this.bodies.withhold(request);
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
    session.on('Network.responseReceivedExtraInfo', ({ requestId, headers, statusCode, ...rest }) => {
      // The extension strips every field about cookies.
      const cookies: Partial<typeof rest> = rest;
      const blockedCookies = cookies.blockedCookies ?? [];
      const request = this.find(requestId);
      if (!request) return this.#refusedCookies.hold(requestId, blockedCookies);
      if (statusCode < 300 || statusCode > 399) request.responseHeaders = headers;
      this.#refusedCookies.record(request, statusCode, blockedCookies);
    });
    session.on('Network.responseReceived', ({ requestId, response }) =>
      this.#update(requestId, (request) => {
        recordResponse(request, response);
        // The server of `file:` pages is Porthole's own, and knows why it refused.
        if (response.status === 403) request.failure = this.context.proxy.explainFailure(request.url);
        request.isStreaming = isStream(request);
        this.bodies.began(request);
        this.#noteFailure(request);
      }),
    );
    session.on('Network.dataReceived', ({ requestId, dataLength, data }) => {
      const request = this.find(requestId);
      if (request && data) this.bodies.received(request, data);
      if (request) Object.assign(request, { lastDataAt: performance.now(), bytes: (request.bytes ?? 0) + dataLength });
    });
    session.on('Network.loadingFinished', ({ requestId }) =>
      this.#update(requestId, (request) => {
        this.#end(request);
        const internals = this.#internals.get(request);
        if (!internals) return;
        internals.session = session;
        this.bodies.finished(request);
      }),
    );
    session.on('Network.loadingFailed', (event) =>
      this.#update(event.requestId, (request) => {
        if (event.canceled) request.cancelled = request.status === undefined;
        else if (request.isMocked && event.errorText.includes('BLOCKED_BY_CLIENT')) request.failure = ABORTED_BY_RULE;
        else if (!event.errorText.includes('HTTP_RESPONSE_CODE'))
          request.failure = causeOf(event, request.url, this.context.proxy);
        this.#end(request);
        if (request.bytes) this.bodies.finished(request);
      }),
    );
  }

  #followSockets(session: Session): void {
    const pushed = () => {
      this.pushedAt = performance.now();
      this.context.notify();
    };
    session.on('Network.webSocketCreated', ({ requestId: id, url }) => {
      const isBackground = this.#background.note(`WebSocket ${url.split('?', 1).join()}`, this.context.currentAction());
      this.#add({ id, url, method: 'GET', type: 'WebSocket', loaderId: '' }, { session, isBackground });
    });
    session.on('Network.webSocketWillSendHandshakeRequest', ({ requestId, request: { headers } }) =>
      this.#update(requestId, (socket) => this.#sockets.opening(Object.assign(socket, { requestHeaders: headers }))),
    );
    session.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) =>
      this.#update(requestId, (request) => recordResponse(request, { ...response, mimeType: 'socket' })),
    );
    session.on('Network.webSocketFrameError', ({ requestId, errorMessage: errorText }) =>
      this.#update(requestId, (request) => (request.failure = causeOf({ errorText }, request.url, this.context.proxy))),
    );
    session.on('Network.webSocketClosed', ({ requestId }) =>
      this.#update(requestId, (socket) => {
        if (!socket.endedAt) this.#sockets.closed(socket);
        this.#end(socket);
      }),
    );
    session.on('Network.webSocketFrameSent', ({ requestId, response }) =>
      this.#update(requestId, (socket) => this.#sockets.message(socket, 'sent', response)),
    );
    session.on('Network.webSocketFrameReceived', ({ requestId, response }) => {
      pushed();
      this.#update(requestId, (socket) => this.#sockets.message(socket, 'received', response));
    });
    session.on('Network.eventSourceMessageReceived', ({ requestId, eventName, data }) => {
      pushed();
      if (eventName === 'error') this.#update(requestId, (stream) => this.bodies.errorEvent(stream, data));
    });
  }

  #began(session: Session, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId: id, redirectResponse, loaderId, frameId, type = 'Other', initiator } = event;
    const { method, url, headers } = event.request;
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
    const requestBody = bodyOf(event.request, this.context.privacy.isPrivate);
    const requestHeaders = this.#earlyHeaders.get(id) ?? headers;
    this.#earlyHeaders.delete(id);
    this.#add({ id, method, url, type, loaderId, frameId, requestHeaders, requestBody }, { session, isBackground });
  }

  #add(start: Omit<NetworkRequest, 'beganAt'>, internals: Internals): void {
    this.activeAt = performance.now();
    const request = { ...start, url: clip(start.url, MAX_URL_CHARS), beganAt: this.activeAt };
    if (this.#earlyMocks.get(request.id) === request.url) request.isMocked = this.#earlyMocks.delete(request.id);
    if (this.context.privacy.isPrivate) this.bodies.withhold(request);
    this.#internals.set(request, internals);
    this.#latest.set(request.id, request);
    this.#open.add(request);
    this.context.log.append({ kind: 'request.began', request });
    this.#refusedCookies.began(request);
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
    if (hasFailed(request)) this.#noteFailure(request);
    else this.context.log.append({ kind: 'request.ended', request });
    this.leases.review();
  }

  #noteFailure(request: NetworkRequest): void {
    const internals = this.#internals.get(request);
    if (!internals || internals.hasLoggedFailure || !hasFailed(request)) return;
    internals.hasLoggedFailure = true;
    this.context.log.append({ kind: 'request.failed', request });
  }

  /** Ends the requests of a document that has gone, since Chromium sends no more events for them. */
  #abandon(isLost: (request: NetworkRequest) => boolean): void {
    for (const request of this.open.filter(isLost)) {
      request.cancelled = request.status === undefined;
      this.#end(request);
    }
  }
}
