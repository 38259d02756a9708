import type { Socket } from 'node:net';
import { problemReply, greeting, type ControlRequest, type Greeting } from '../control-messages.ts';
import { PortholeError } from '../errors.ts';
import { jsonLines, writeJsonLine } from '../transport/framing.ts';
import { ownCommand } from '../config/own-command.ts';

const ANSWER_TIMEOUT_MS = 15_000;

const hostIsSilent = (): PortholeError =>
  new PortholeError(
    'HOST_UNAVAILABLE',
    `The host does not answer, and nothing was done. End it with: ${ownCommand('stop')}`,
  );

/** A client's connection to the control socket. Answers come in the order of the requests. */
export class ControlClient {
  readonly closed: Promise<void>;

  /** Returns undefined if the host disconnects before its greeting, as a stopping host does. */
  static async over(socket: Socket | undefined, timeoutMs = ANSWER_TIMEOUT_MS): Promise<ControlClient | undefined> {
    if (!socket) return undefined;
    const lines = jsonLines(socket);
    const first = await next(lines, socket, timeoutMs);
    return first === undefined ? undefined : new ControlClient(socket, lines, greeting.parse(first));
  }

  private constructor(
    private readonly socket: Socket,
    private readonly lines: AsyncGenerator<unknown, void>,
    readonly host: Greeting,
  ) {
    this.closed = new Promise((resolve) => (socket.closed ? resolve() : socket.once('close', () => resolve())));
  }

  /** Resolves to undefined if the host disconnects instead of answering. */
  ask(request: ControlRequest): Promise<unknown> {
    void writeJsonLine(this.socket, request);
    return this.nextAnswer(ANSWER_TIMEOUT_MS);
  }

  async nextAnswer(timeoutMs?: number): Promise<unknown> {
    const answer = await next(this.lines, this.socket, timeoutMs);
    if (typeof answer !== 'object' || !answer || !('problem' in answer)) return answer;
    const { code, message } = problemReply.parse(answer).problem;
    throw new PortholeError(code, message);
  }

  close(): void {
    this.socket.destroy();
  }
}

function next(lines: AsyncGenerator<unknown, void>, socket: Socket, timeoutMs?: number): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const giveUp = () => {
      reject(hostIsSilent());
      socket.destroy();
    };
    const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
    void lines.next().then(({ value }) => {
      clearTimeout(timer);
      resolve(value);
    });
  });
}
