import type { Duplex } from 'node:stream';

const MAX_LINE_CHARS = 16 * 1024 * 1024;

/** Each line of a socket as JSON. It ends quietly when the socket does, however it does. */
export async function* jsonLines(socket: Duplex): AsyncGenerator<unknown, void> {
  let partial = '';
  try {
    for await (const chunk of socket.setEncoding('utf8')) {
      const lines = (partial + String(chunk)).split('\n');
      partial = lines.pop() ?? '';
      if (partial.length > MAX_LINE_CHARS) return;
      for (const line of lines) yield JSON.parse(line);
    }
  } catch {
    socket.destroy();
  }
}

/** Resolves once the line has left, or the socket has gone, so that a slow reader holds the writer back. */
export const writeJsonLine = (socket: Duplex, value: object): Promise<void> =>
  new Promise((resolve) => socket.write(`${JSON.stringify(value)}\n`, () => resolve()));
