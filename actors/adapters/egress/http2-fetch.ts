import { connect, type IncomingHttpHeaders } from 'node:http2';
import { Readable, type Duplex } from 'node:stream';

/** Sends one GET on a connection that has negotiated HTTP/2. The connection closes with the response. */
export function getOverHttp2(
  socket: Duplex,
  url: URL,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<Readable & { statusCode?: number; headers: IncomingHttpHeaders }> {
  return new Promise((resolve, reject) => {
    const session = connect(url.origin, { createConnection: () => socket, settings: { enablePush: false } });
    const stream = session.on('error', reject).request({ ...headers, ':path': url.pathname + url.search }, { signal });
    socket.once('end', () => stream.closed || stream.destroy(new Error('The server closed the connection')));
    async function* chunks(): AsyncIterable<unknown> {
      yield* stream;
      if (stream.rstCode) throw new Error('The response broke off');
    }
    stream.on('response', (received) => {
      const body = Readable.from(chunks(), { objectMode: false }).on('close', () => stream.destroy());
      resolve(Object.assign(body, { statusCode: received[':status'], headers: received }));
    });
    stream.on('error', reject).on('close', () => {
      session.destroy();
      socket.destroy();
      reject(new Error('The server gave no response'));
    });
  });
}
