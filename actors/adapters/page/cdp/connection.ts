// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- an ambient module cannot be imported
/// <reference path="./chrome.d.ts" />
import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import Chrome from 'chrome-remote-interface/lib/chrome.js';
import { messageReader } from '../../../../protocol/transport/cdp-framing.ts';
import { Session, type Transport } from './session.ts';

/** chrome-remote-interface with a pipe in place of its WebSocket, so that Chromium needs no debugging port. */
class PipeClient extends Chrome implements Transport {
  constructor(pipe: Duplex) {
    super({}, new EventEmitter());
    this._ws = {
      send(message, sent) {
        sent();
        // Commands that are sent in one tick leave in one write.
        pipe.cork();
        pipe.write(`${message}\0`);
        process.nextTick(() => pipe.uncork());
      },
    };
    const read = messageReader((message) => this._handleMessage(message));
    pipe.on('data', (chunk: Buffer) => {
      try {
        read(chunk);
      } catch (error) {
        pipe.destroy(new Error('The browser sent a message that could not be handled', { cause: error }));
      }
    });
  }

  /** The pipe is open already. The original calls `url.parse`, of which Node 24 warns. */
  protected override _start(): Promise<void> {
    return Promise.resolve();
  }

  request<Result>(method: string, params: object | undefined, sessionId: string | undefined) {
    const id = this._nextCommandId;
    return {
      reply: this.send<Result>(method, params, sessionId),
      abandon: (message: string) => this._handleMessage({ id, error: { message } }),
    };
  }
}

/** The browser's own session, from which all others descend. It closes with the pipe. */
export function connectOverPipe(pipe: Duplex): Session {
  const client = new PipeClient(pipe);
  const root = new Session(client);
  client.on('event', ({ method, params, sessionId }: { method: string; params: unknown; sessionId?: string }) =>
    root.route(sessionId, method, params),
  );
  pipe.on('error', () => root.close()).on('close', () => root.close());
  return root;
}
