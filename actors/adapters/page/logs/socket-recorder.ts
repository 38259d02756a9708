import type { Protocol } from 'devtools-protocol';
import { headerOf, type NetworkRequest, type SocketMessage } from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import { maskPayload } from '../../../../protocol/redaction/http.ts';
import { BackgroundActivity } from './background-activity.ts';
import { detached, NOT_RECORDED, type RecorderContext } from './recorder-context.ts';
import { hotReloadKindOf, isHeartbeat, isHotReloadGreeting, namesHotReload } from './socket-chatter.ts';

const MAX_MESSAGE_CHARS = 2_000;
const MAX_CHATTER_CHARS = 300;
const GREETING_MESSAGES = 3;
const TEXT_OPCODE = 1;

/** A dev server starts by sending the state of the present build, which is no update. */
const GREETING_MS = 500;

/** The messages of one hot update come within this time. */
const SAME_UPDATE_MS = 500;

/** Records the messages and the closing of a tab's WebSockets. */
export class SocketRecorder {
  readonly #hotReload = new WeakSet<NetworkRequest>();
  /** The hot-reload sockets whose server has announced a new build. */
  readonly #rebuilt = new WeakSet<NetworkRequest>();
  readonly #background = new BackgroundActivity();
  #updatedAt = -Infinity;

  constructor(private readonly context: RecorderContext) {}

  isHotReload(socket: NetworkRequest): boolean {
    return this.#hotReload.has(socket);
  }

  /** Call once the socket has its request headers. */
  opening(socket: NetworkRequest): void {
    const path = URL.canParse(socket.url) ? new URL(socket.url).pathname : '';
    const subprotocol = headerOf(socket.requestHeaders, 'sec-websocket-protocol') ?? '';
    if ([path, subprotocol].some(namesHotReload)) this.#hotReload.add(socket);
  }

  message(socket: NetworkRequest, direction: SocketMessage['direction'], frame: Protocol.Network.WebSocketFrame): void {
    const { log, privacy, currentAction } = this.context;
    const { opcode, payloadData } = frame;
    const whole = opcode === TEXT_OPCODE ? payloadData : `[binary, ${Buffer.byteLength(payloadData, 'base64')} bytes]`;
    socket.messages = (socket.messages ?? 0) + 1;
    if (socket.messages <= GREETING_MESSAGES && isHotReloadGreeting(whole)) this.#hotReload.add(socket);
    if (this.isHotReload(socket) && direction === 'received') this.#noteHotReload(socket, whole);
    const isChatter = this.isHotReload(socket) || isHeartbeat(whole);
    const text = privacy.isPrivate
      ? NOT_RECORDED
      : detached(maskPayload(clip(whole, isChatter ? MAX_CHATTER_CHARS : MAX_MESSAGE_CHARS)));
    const shape = `${socket.id} ${direction} ${text.slice(0, 100).replace(/[\d.-]+/g, '')}`;
    const isNoise = isChatter || this.#background.note(shape, currentAction())();
    const message = { direction, text, isNoise };
    log.append({ kind: isChatter ? 'socket.chatter' : 'socket.message', request: socket, message });
  }

  /** CDP does not report a close frame, so its code and reason come from the proxy. */
  closed(socket: NetworkRequest): void {
    const { log, proxy, frames, privacy } = this.context;
    if (socket.status !== 101) return;
    const close = proxy.socketClose?.(headerOf(socket.requestHeaders, 'sec-websocket-key') ?? '');
    socket.close = close && { ...close, reason: privacy.isPrivate ? '' : close.reason };
    const isLeaving = !close && (frames.main.pending !== undefined || frames.main.requestedAt !== undefined);
    if (!close?.isByPage && !isLeaving && !this.isHotReload(socket))
      log.append({ kind: 'socket.closed', request: socket });
  }

  #noteHotReload(socket: NetworkRequest, text: string): void {
    const [kind, now] = [hotReloadKindOf(text), performance.now()];
    if (kind === 'rebuild') this.#rebuilt.add(socket);
    const isGreeting = now - (socket.lastDataAt ?? 0) < GREETING_MS && !this.#rebuilt.has(socket);
    const isUpdate = kind === 'update' || (kind === 'state' && !isGreeting);
    if (!isUpdate || now - this.#updatedAt < SAME_UPDATE_MS) return;
    this.#updatedAt = now;
    this.context.log.append({ kind: 'hotUpdate' });
  }
}
