import { isApiRequest, isPending, type NetworkRequest } from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import { maskPayload } from '../../../../protocol/redaction/http.ts';
import { optional, type Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { detached, NOT_RECORDED } from './recorder-context.ts';
import { errorsIn, isGraphQlRequest, isStreamType } from './response-errors.ts';

export const MAX_BODY_CHARS = 8_000;
const MAX_ERROR_CHARS = 1_000;
const CHECK_TIMEOUT_MS = 300;

/** A larger body is read only when it is asked for, and only while its page is still there. */
const MAX_EAGER_BODY_BYTES = 256 * 1024;

/** A GraphQL result or a stream may have its error after any amount of data. */
const MAX_CHECKED_BODY_BYTES = 4 * 1024 ** 2;

/** Of a captured body, this much of the start and of the end is kept. */
const CAPTURED_BYTES = 32 * 1024;

export const decode = (base64: string): string => Buffer.from(base64, 'base64').toString();

const isText = (mimeType = '') => /^$|^text\/|json|xml|script|urlencoded/.test(mimeType);

function bothEnds(start: Buffer, more: Buffer): Buffer {
  const all = Buffer.concat([start, more]);
  if (all.length <= 2 * CAPTURED_BYTES) return all;
  return Buffer.concat([all.subarray(0, CAPTURED_BYTES), all.subarray(-CAPTURED_BYTES)]);
}

interface Capture {
  bytes: Buffer;
  /** False if the response had ended before Chromium got the command. */
  hasBegun: Promise<boolean>;
}

interface Requests {
  /** The session that holds a request's body, while Chromium may still have that. */
  sessionOf(request: NetworkRequest): Session | undefined;
  /** Called when a body turns out to report an error. */
  failed(request: NetworkRequest): void;
}

/** Reads response bodies, keeps their starts, and finds the errors that they report. */
export class ResponseBodies {
  readonly #kept = new WeakMap<NetworkRequest, Promise<string | undefined>>();
  readonly #withheld = new WeakSet<NetworkRequest>();
  /** The size of each open response when it was last checked. */
  readonly #checkedBytes = new WeakMap<NetworkRequest, number>();
  readonly #captures = new WeakMap<NetworkRequest, Capture>();
  readonly #reading = new Set<Promise<unknown>>();

  constructor(private readonly requests: Requests) {}

  /** The body may hold what the person entered, so it is never read. */
  withhold(request: NetworkRequest): void {
    this.#withheld.add(request);
    this.#captures.delete(request);
  }

  /**
   * Starts to capture a stream or an error's body. Chromium often reports a body that the page reads piece by piece as
   * aborted, and then keeps none of it.
   */
  began(request: NetworkRequest): void {
    const { id: requestId, status = 0, mimeType } = request;
    const session = this.requests.sessionOf(request);
    if (!session || !isApiRequest(request) || this.#withheld.has(request)) return;
    if (!isStreamType(mimeType) && (status < 400 || !isText(mimeType))) return;
    const hasBegun = optional(session.send('Network.streamResourceContent', { requestId })).then((reply) => {
      if (reply) capture.bytes = bothEnds(Buffer.from(reply.bufferedData, 'base64'), capture.bytes);
      return reply !== undefined;
    });
    const capture: Capture = { bytes: Buffer.alloc(0), hasBegun };
    this.#captures.set(request, capture);
  }

  received(request: NetworkRequest, base64: string): void {
    const capture = this.#captures.get(request);
    if (capture) capture.bytes = bothEnds(capture.bytes, Buffer.from(base64, 'base64'));
  }

  /** Chromium discards bodies on navigation, and the request that failed just before one is often the one to read. */
  finished(request: NetworkRequest): void {
    const { status = 0, bytes = 0, mimeType } = request;
    const maxBytes =
      isGraphQlRequest(request) || isStreamType(mimeType) ? MAX_CHECKED_BODY_BYTES : MAX_EAGER_BODY_BYTES;
    if ((isApiRequest(request) || status >= 400) && bytes <= maxBytes) this.#track(this.startOf(request));
  }

  /** An `EventSource` received an event named `error`. */
  errorEvent(stream: NetworkRequest, data: string): void {
    this.#noteError(stream, { protocol: 'stream', message: this.#withheld.has(stream) ? NOT_RECORDED : data });
  }

  /** Waits briefly until each finished response, and what has come of those of `requests` that are open, is checked. */
  async check(requests: NetworkRequest[]): Promise<void> {
    for (const request of requests) {
      const { endedAt, bytes, mimeType = '' } = request;
      const mayHaveError = isPending(request) ? isStreamType(mimeType) : mimeType.includes('json');
      if (endedAt || !bytes || !isApiRequest(request) || !mayHaveError) continue;
      if (this.#checkedBytes.get(request) !== bytes) this.#track(this.startOf(request));
      this.#checkedBytes.set(request, bytes);
    }
    if (this.#reading.size) await tryWithin(CHECK_TIMEOUT_MS, Promise.all(this.#reading));
  }

  /** The start of a text response, with credentials masked. */
  startOf(request: NetworkRequest): Promise<string | undefined> {
    if (this.#withheld.has(request)) return Promise.resolve(NOT_RECORDED);
    const start = this.#kept.get(request) ?? this.#read(request);
    if (request.endedAt) this.#kept.set(request, start);
    return start;
  }

  async wholeOf(request: NetworkRequest): Promise<string | undefined> {
    const { id: requestId, endedAt, mimeType, bytes = 0 } = request;
    const session = this.requests.sessionOf(request);
    // Asking for the start of an open response makes Chromium send all the rest of it too.
    if (!endedAt && bytes > MAX_EAGER_BODY_BYTES) return undefined;
    if (!isText(mimeType) || !session) return undefined;
    const partial = endedAt ? undefined : await optional(session.send('Network.streamResourceContent', { requestId }));
    if (partial) return decode(partial.bufferedData);
    const reply = await optional(session.send('Network.getResponseBody', { requestId }));
    return reply?.base64Encoded ? decode(reply.body) : reply?.body;
  }

  async #read(request: NetworkRequest): Promise<string | undefined> {
    const capture = this.#captures.get(request);
    if (request.endedAt) this.#captures.delete(request);
    const body = capture && (await capture.hasBegun) ? capture.bytes.toString() : await this.wholeOf(request);
    if (this.#withheld.has(request)) return NOT_RECORDED;
    if (!body) return body;
    if (isApiRequest(request) && (request.status ?? 0) < 300) this.#noteError(request, errorsIn(request, body));
    return detached(maskPayload(clip(body, MAX_BODY_CHARS)));
  }

  #noteError(request: NetworkRequest, error: NetworkRequest['bodyError']): void {
    if (!error || request.bodyError) return;
    request.bodyError = { ...error, message: detached(maskPayload(clip(error.message, MAX_ERROR_CHARS))) };
    this.requests.failed(request);
  }

  #track(reading: Promise<unknown>): void {
    this.#reading.add(reading);
    void reading.finally(() => this.#reading.delete(reading));
  }
}
