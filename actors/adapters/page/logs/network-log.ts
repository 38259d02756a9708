import type { Protocol } from 'devtools-protocol';
import { optional, type Session } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';
import { clip } from '../../../../protocol/quote.ts';
import { maskBody } from '../text/masking.ts';
import { sightingOf } from './initiator.ts';
import { Routines } from './background-activity.ts';

const MAX_EXCHANGES = 1_000;
const MAX_URL_CHARS = 2_000;
export const MAX_BODY_CHARS = 8_000;

/** A larger body is read only when it is asked for, and only while its page is still there. */
const MAX_EAGER_BODY_BYTES = 256 * 1024;

const BUFFERS = { maxTotalBufferSize: 32 * 1024 ** 2, maxResourceBufferSize: 8 * 1024 ** 2, maxPostDataSize: 65_536 };

const PROXY_FAILURE = /ERR_(SOCKS|PROXY)_/;

/** One request and what came of it. Each hop of a redirect is one. */
export interface Exchange {
  readonly id: string;
  readonly mark: number;
  readonly method: string;
  readonly url: string;
  readonly type: string;
  readonly loaderId: string;
  readonly frameId?: string;
  readonly beganAt: number;
  /** The page was sending this request over and over anyway. */
  readonly isRoutine?: () => boolean;
  session: Session;
  requestHeaders: Protocol.Network.Headers;
  requestBody?: string;
  status?: number;
  mimeType?: string;
  responseHeaders?: Protocol.Network.Headers;
  body?: Promise<string | undefined>;
  bytes?: number;
  failure?: string;
  /** Given up by the page or the browser, not failed. */
  cancelled?: boolean;
  heardAt?: number;
  endedAt?: number;
}

/** A tab's requests, from its frames and workers too. */
export class NetworkLog {
  recordsBodies = true;
  /** Counts the requests so far. */
  mark = 0;
  /** When a request last began or ended. */
  activeAt = 0;
  /** When a socket or an event stream last delivered a message. */
  pushedAt = 0;
  #clearedAt = 0;
  readonly #exchanges: Exchange[] = [];
  readonly #latest = new Map<string, Exchange>();
  readonly #open = new Set<Exchange>();
  readonly #earlyHeaders = new Map<string, Protocol.Network.Headers>();
  readonly #routines = new Routines();

  constructor(private readonly tab: Tab) {}

  get listed(): Exchange[] {
    return this.since(this.#clearedAt);
  }

  get dropped(): number {
    return Math.max(0, (this.#exchanges[0]?.mark ?? 0) - 1 - this.#clearedAt);
  }

  get open(): Exchange[] {
    return [...this.#open];
  }

  since(mark: number): Exchange[] {
    return this.#exchanges.slice(this.#exchanges.findLastIndex((exchange) => exchange.mark <= mark) + 1);
  }

  find(id: string): Exchange | undefined {
    return this.#latest.get(id);
  }

  /** The requests stay known, since a page's status and its scripts' source maps are found through them. */
  clear(): void {
    this.#clearedAt = this.mark;
  }

  /** The start of a text response, with credentials masked. */
  async bodyOf(exchange: Exchange): Promise<string | undefined> {
    const shorten = (body: string | undefined) => body && maskBody(clip(body, MAX_BODY_CHARS));
    const body = await (exchange.body ?? this.wholeBodyOf(exchange).then(shorten));
    if (exchange.endedAt) exchange.body = Promise.resolve(body);
    return body;
  }

  async wholeBodyOf(exchange: Exchange): Promise<string | undefined> {
    const { session, id: requestId, endedAt, mimeType = '', mark, bytes = 0 } = exchange;
    // Asking for the start of an open response makes Chromium send all the rest of it too.
    if (!endedAt && bytes > MAX_EAGER_BODY_BYTES) return undefined;
    if (!/^$|^text\/|json|xml|script|urlencoded/.test(mimeType) || this.find(requestId)?.mark !== mark)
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
      if (!frame.parentId) this.#routines.forget();
      const isLeftBehind = ({ frameId, loaderId }: Exchange) =>
        loaderId !== frame.loaderId && (frameId === frame.id || !frame.parentId);
      this.#abandon((exchange) => isLeftBehind(exchange) && exchange.id !== this.tab.frames.main.pending?.loaderId);
    });
    session.on('Page.frameDetached', ({ frameId, reason }) =>
      this.#abandon((exchange) => reason === 'remove' && exchange.frameId === frameId),
    );
    session.onClose(() => this.#abandon((exchange) => exchange.session === session));
    session.tell('Network.enable', BUFFERS);
  }

  #followRequests(session: Session): void {
    session.on('Network.requestWillBeSent', (event) => this.#began(session, event));
    session.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      const exchange = this.find(requestId);
      if (exchange) exchange.requestHeaders = headers;
      else if (this.#earlyHeaders.set(requestId, headers).size > 100) this.#earlyHeaders.clear();
    });
    session.on('Network.responseReceivedExtraInfo', ({ requestId, headers, statusCode }) =>
      this.#update(requestId, (exchange) => {
        if (statusCode < 300 || statusCode > 399) exchange.responseHeaders = headers;
      }),
    );
    session.on('Network.responseReceived', ({ requestId, response }) =>
      this.#update(requestId, (exchange) => answered(exchange, response)),
    );
    session.on('Network.dataReceived', ({ requestId, dataLength }) => {
      const exchange = this.find(requestId);
      if (exchange) Object.assign(exchange, { heardAt: performance.now(), bytes: (exchange.bytes ?? 0) + dataLength });
    });
    session.on('Network.loadingFinished', ({ requestId }) =>
      this.#update(requestId, (exchange) => {
        exchange.session = session;
        this.#end(exchange);
        // Chromium forgets a body when its page goes, and the request that failed just before is the one to be read.
        const isWorthKeeping = ['XHR', 'Fetch'].includes(exchange.type) || (exchange.status ?? 0) >= 400;
        if (isWorthKeeping && (exchange.bytes ?? 0) <= MAX_EAGER_BODY_BYTES) exchange.body ??= this.bodyOf(exchange);
      }),
    );
    session.on('Network.loadingFailed', (event) =>
      this.#update(event.requestId, (exchange) => {
        if (event.canceled) exchange.cancelled = exchange.status === undefined;
        else if (!event.errorText.includes('HTTP_RESPONSE_CODE')) exchange.failure = this.#causeOf(event, exchange.url);
        this.#end(exchange);
      }),
    );
  }

  #followSockets(session: Session): void {
    const pushed = () => {
      this.pushedAt = performance.now();
      this.tab.changes.notify();
    };
    session.on('Network.webSocketCreated', ({ requestId: id, url }) =>
      this.#add({
        id,
        url,
        method: 'GET',
        type: 'WebSocket',
        loaderId: '',
        session,
        requestHeaders: {},
      }),
    );
    session.on('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) =>
      this.#update(requestId, (exchange) => answered(exchange, { ...response, mimeType: 'socket' })),
    );
    session.on('Network.webSocketFrameError', ({ requestId, errorMessage: errorText }) =>
      this.#update(requestId, (exchange) => (exchange.failure = this.#causeOf({ errorText }, exchange.url))),
    );
    session.on('Network.webSocketClosed', ({ requestId }) => this.#update(requestId, (socket) => this.#end(socket)));
    session.on('Network.webSocketFrameReceived', pushed);
    session.on('Network.eventSourceMessageReceived', pushed);
  }

  #began(session: Session, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId: id, request, redirectResponse, loaderId, frameId, type = 'Other', initiator } = event;
    const { method, url, postDataEntries = [], hasPostData } = request;
    if (/^https?:/.test(url)) this.tab.browser.owner.requestSeen?.(sightingOf(event, this.tab.frames.get(frameId)));
    // The browser asks for an icon by itself, and most dev servers have none.
    if (!/^https?:/.test(url) || (type === 'Other' && url.endsWith('/favicon.ico'))) return;
    this.#update(id, (hop) => {
      if (redirectResponse) answered(hop, redirectResponse);
      this.#end(hop);
    });
    // A poll and a button may ask for the same address, but not from the same line by the same route.
    const route = initiator.stack?.callFrames.map((at) => `${at.scriptId}:${at.lineNumber}:${at.columnNumber}`).join();
    const kind = `${method} ${url.split('?', 1).join()} ${route ?? ''}`;
    const isRoutine = type === 'Document' ? undefined : this.#routines.note(kind, this.tab.watch?.action);
    const sent = postDataEntries.map(({ bytes = '' }) => decode(bytes)).join('');
    const body = sent || (hasPostData ? '[a file, or too large to keep]' : undefined);
    const requestBody = body && (this.recordsBodies ? maskBody(clip(body, MAX_BODY_CHARS)) : '[not recorded]');
    const requestHeaders = this.#earlyHeaders.get(id) ?? request.headers;
    this.#earlyHeaders.delete(id);
    this.#add({ id, method, url, type, loaderId, frameId, isRoutine, session, requestHeaders, requestBody });
  }

  #add(start: Omit<Exchange, 'mark' | 'beganAt'>): void {
    this.activeAt = performance.now();
    const exchange: Exchange = {
      ...start,
      url: clip(start.url, MAX_URL_CHARS),
      mark: ++this.mark,
      beganAt: this.activeAt,
    };
    if (!this.recordsBodies) exchange.body = Promise.resolve('[not recorded]');
    this.#exchanges.push(exchange);
    this.#latest.set(exchange.id, exchange);
    this.#open.add(exchange);
    const oldest = this.#exchanges.length > MAX_EXCHANGES && this.#exchanges.shift();
    if (oldest) this.#open.delete(oldest);
    if (oldest && this.find(oldest.id) === oldest) this.#latest.delete(oldest.id);
    this.tab.changes.notify();
  }

  #update(id: string, change: (exchange: Exchange) => void): void {
    const exchange = this.find(id);
    if (!exchange) return;
    change(exchange);
    this.tab.changes.notify();
  }

  #end(exchange: Exchange): void {
    this.activeAt = performance.now();
    exchange.endedAt ??= this.activeAt;
    this.#open.delete(exchange);
  }

  /** Chromium says no more about the requests of a document that has gone. */
  #abandon(isLost: (exchange: Exchange) => boolean): void {
    for (const exchange of this.open.filter(isLost)) {
      exchange.cancelled = exchange.status === undefined;
      this.#end(exchange);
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
    return this.tab.browser.owner.explainFailure(url) ?? fallback;
  }
}

const decode = (base64: string) => Buffer.from(base64, 'base64').toString();

function answered(exchange: Exchange, response: Pick<Protocol.Network.Response, 'status' | 'mimeType' | 'headers'>) {
  exchange.status = response.status;
  exchange.mimeType = response.mimeType;
  exchange.responseHeaders ??= response.headers;
  exchange.heardAt = performance.now();
}
