import {
  constants,
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type Http2Stream,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import { ignore } from '../../../protocol/abort.ts';

/** Sends one of the browser's requests to the server, and relays both bodies, their trailers and any reset. */
export function relayStream(
  browser: ServerHttp2Stream,
  headers: IncomingHttpHeaders,
  session: ClientHttp2Session,
): ClientHttp2Stream {
  const cancel = new AbortController();
  const hasBody = !browser.endAfterHeaders;
  const server = session.request(headers, { endStream: !hasBody, waitForTrailers: hasBody, signal: cancel.signal });
  // Unlike `close`, `destroy` resets a stream without first ending its body as if it were complete.
  const fail = () => browser.destroy(new Error('the response broke off'));
  const unlessClosed = (send: () => void) => {
    try {
      if (!browser.closed && !browser.destroyed) send();
    } catch {
      // Node refuses to send some headers that it accepts.
      fail();
    }
  };
  let isComplete = () => false;

  if (hasBody) relayBody(browser, server);
  server.on('headers', (informational) => unlessClosed(() => browser.additionalHeaders(informational)));
  server.on('response', (response, flags) =>
    unlessClosed(() => {
      const endStream = (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0;
      browser.respond(response, { endStream, waitForTrailers: !endStream });
      // Node also ends a response that may have no body, such as a 304.
      isComplete = browser.writableEnded ? () => true : relayBody(server, browser);
      if (browser.writableEnded) server.resume();
    }),
  );
  // A server may answer, and close the stream, before it has read the whole upload. The rest is discarded.
  server.on('aborted', () => browser.unpipe(server).resume());
  server.on('error', ignore).on('close', () => {
    if (isComplete()) return;
    if (server.rstCode === constants.NGHTTP2_REFUSED_STREAM && !browser.headersSent) browser.close(server.rstCode);
    else fail();
  });
  browser.on('close', () => cancel.abort());
  return server;
}

/** Pipes a body with backpressure. Returns a function that says whether all of it has been read. */
function relayBody(from: Http2Stream, to: Http2Stream): () => boolean {
  let trailers: IncomingHttpHeaders = {};
  let isComplete = false;
  from.on('trailers', (received) => (trailers = received));
  // Node also emits `end` for a stream that was reset, or whose connection broke. Its own listener destroys the stream.
  from.prependListener('end', () => {
    isComplete = !from.rstCode && !from.destroyed;
    if (isComplete && !to.writableEnded) to.end();
  });
  to.on('wantTrailers', () => {
    try {
      to.sendTrailers(trailers);
    } catch (cause) {
      to.destroy(new Error('the trailers cannot be sent', { cause }));
    }
  });
  from.pipe(to, { end: false });
  return () => isComplete;
}
