import type { Protocol } from 'devtools-protocol';
import {
  CONSOLE_LEVELS,
  type ConsoleLevel,
  type ConsoleMessage,
  type Observation,
} from '../../../../protocol/observations.ts';
import { clip } from '../../../../protocol/quote.ts';
import type { Session } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { BackgroundActivity } from './background-activity.ts';
import { contentsOf, formatted, isAbridged, previewOf } from './console-text.ts';
import { MAX_CONSOLE_MESSAGES } from './observation-log.ts';
import { detached, type RecorderContext } from './recorder-context.ts';
import { positionsIn, type SourceMaps } from './source-maps.ts';

const MAX_TEXT_CHARS = 4_000;
const MAX_STACK_FRAMES = 20;

/** In a flood, objects keep the previews that came with them. */
const MAX_OBJECT_READS = 20;
const OBJECT_TIMEOUT_MS = 300;

const FLOOD_MESSAGES = 500;
const FLOOD_GAP_MS = 1_000;

const LEVEL_OF = new Map<string, ConsoleLevel>([
  ...CONSOLE_LEVELS.map((level) => [level, level] as const),
  ['verbose', 'debug'],
  ['assert', 'error'],
]);

type Origin = Pick<ConsoleMessage, 'level' | 'source' | 'stack' | 'showsStack'>;

/** Records the console messages and uncaught errors of a tab, its frames and its workers in the tab's log. */
export class ConsoleRecorder {
  /** How many messages the log has evicted since `clear`. */
  dropped = 0;
  #last: { observation: Observation; message: ConsoleMessage } | undefined;
  #gapHasError = false;
  #burst = { size: 0, lastAt: 0 };
  /** The messages whose objects are still being read. Each gets its full text when its promise resolves. */
  readonly #objectReads = new Map<ConsoleMessage, Promise<void>>();
  readonly #background = new BackgroundActivity();

  constructor(
    private readonly context: RecorderContext,
    private readonly sourceMaps: SourceMaps,
  ) {
    context.log.onAppend((observation) => {
      const isNewCode =
        observation.kind === 'hotUpdate' || (observation.kind === 'navigation' && !observation.isSameDocument);
      if (!isNewCode) return;
      this.#last = undefined;
      this.#background.forget();
    });
    context.log.onEvict((evicted) => {
      if (evicted.kind === 'console.error' || evicted.kind === 'console.message') this.dropped += evicted.message.times;
    });
  }

  get listed(): Observation<'console.error' | 'console.message'>[] {
    return this.context.log.since(0, 'console.error', 'console.message');
  }

  /** Chromium delivers only some thousands of messages a second, and blocks the page until it has caught up. */
  get isFlooding(): boolean {
    return this.#burst.size > FLOOD_MESSAGES && performance.now() - this.#burst.lastAt < FLOOD_GAP_MS;
  }

  /** Returns a copy to show, with its objects' contents and its source-mapped locations. */
  async resolve(message: ConsoleMessage, maxLocations: number): Promise<ConsoleMessage> {
    const { stack, showsStack, times } = message;
    const reading = this.#objectReads.get(message);
    if (reading) await tryWithin(OBJECT_TIMEOUT_MS, reading);
    const orLibrary = message.source !== 'console';
    return {
      ...message,
      times,
      locations: await this.sourceMaps.blame(stack, showsStack ? maxLocations : 1, { orLibrary }),
    };
  }

  clear(): void {
    this.context.log.clear('console.error', 'console.message');
    this.#last = undefined;
    this.dropped = 0;
  }

  /** The tab has become private, so the log says why it has nothing from this time. */
  beginGap(): void {
    this.#gapHasError = false;
    this.#addNotice('warning', 'What the page logs while the person has control is not recorded.');
  }

  follow(session: Session): void {
    let calls = 0;
    session.on('Runtime.consoleAPICalled', (event) => {
      this.#called(session, event);
      // Chromium keeps every logged object alive for us until it is told not to.
      if ((calls += 1) % MAX_CONSOLE_MESSAGES === 0)
        session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup: 'console' });
    });
    session.on('Runtime.exceptionThrown', ({ exceptionDetails }) => this.#threw(session, exceptionDetails));
    session.on('Log.entryAdded', ({ entry }) => this.#logged(entry));
    session.sendMayFail('Runtime.enable');
    session.sendMayFail('Log.enable');
  }

  #called(session: Session, { type, args, stackTrace }: Protocol.Runtime.ConsoleAPICalledEvent): void {
    if (type === 'endGroup' || type === 'clear') return;
    const own = positionsIn(args.find(({ subtype }) => subtype === 'error')?.description ?? '');
    const prefix = type === 'assert' ? 'Assertion failed: ' : '';
    const stack = own.length ? own : (stackTrace?.callFrames ?? []);
    const showsStack = own.length > 0 || type === 'trace';
    this.#addValues(session, prefix, args, {
      level: LEVEL_OF.get(type) ?? 'log',
      source: 'console',
      stack,
      showsStack,
    });
  }

  #threw(session: Session, details: Protocol.Runtime.ExceptionDetails): void {
    const { exception, text, stackTrace, url = '', lineNumber, columnNumber } = details;
    const own = positionsIn(exception?.description ?? '');
    const stack = own.length ? own : (stackTrace?.callFrames ?? [{ url, lineNumber, columnNumber }]);
    const prefix = exception ? `${/^Uncaught( \(in promise\))?/.exec(text)?.[0] ?? 'Uncaught'} ` : text;
    const origin: Origin = { level: 'error', source: 'uncaught', stack, showsStack: true };
    this.#addValues(session, prefix, exception ? [exception] : [], origin);
  }

  /** The browser's own messages: a blocked script, a refused request, a deprecation. */
  #logged({ source, level, text, url = '', lineNumber, stackTrace }: Protocol.Log.LogEntry): void {
    // A worker's messages also come from the worker itself, with their objects.
    if (source === 'worker' || source === 'recommendation' || url.endsWith('/favicon.ico')) return;
    const isRequest = source === 'network' && text.startsWith('Failed to load resource');
    const isSocketFailure = source === 'network' && text.startsWith('WebSocket connection to');
    const cause = this.context.proxy.explainFailure(url) ?? (text.includes('SOCKS') && 'the connection failed');
    const said = text.replace(/net::ERR_\w+/, (code) => cause || code) + (isRequest ? ` ${url}` : '');
    const stack = stackTrace?.callFrames ?? (lineNumber === undefined ? [] : [{ url, lineNumber, columnNumber: 0 }]);
    const origin: Origin = { level: LEVEL_OF.get(level) ?? 'log', source: 'browser', stack, showsStack: false };
    if (!this.#skips(origin)) this.#add(said, origin, { mayRepeat: true, isRedundant: isRequest || isSocketFailure });
  }

  /** Whether a message falls in a gap. A reader who asks only for errors must not be told that there were none. */
  #skips({ level }: Origin): boolean {
    if (!this.context.privacy.isPrivate) return false;
    if (level === 'error' && !this.#gapHasError) {
      this.#gapHasError = true;
      this.#addNotice('error', 'The page logged an error while the person had control. It was not recorded.');
    }
    return true;
  }

  #addNotice(level: ConsoleLevel, text: string): void {
    this.#add(
      text,
      { level, source: 'browser', stack: [], showsStack: false },
      { mayRepeat: false, isRedundant: true },
    );
  }

  #addValues(session: Session, prefix: string, values: Protocol.Runtime.RemoteObject[], origin: Origin): void {
    if (this.#skips(origin)) return;
    const readsMore = this.#objectReads.size < MAX_OBJECT_READS && values.some(isAbridged);
    const message = this.#add(prefix + formatted(values, values.map(previewOf)), origin, { mayRepeat: !readsMore });
    if (!readsMore) return;
    const reading = Promise.all(values.slice(0, 20).map((value) => contentsOf(session, value))).then((texts) => {
      message.text = clip(prefix + formatted(values, texts), MAX_TEXT_CHARS);
      this.#objectReads.delete(message);
    });
    this.#objectReads.set(message, reading);
  }

  #add(whole: string, origin: Origin, options: { mayRepeat: boolean; isRedundant?: boolean }): ConsoleMessage {
    const { log, currentAction } = this.context;
    const text = whole.length > MAX_TEXT_CHARS ? detached(clip(whole, MAX_TEXT_CHARS)) : whole;
    const isError = origin.level === 'error';
    const action = currentAction();
    const recurs = isError && this.#background.note(text.replace(/\d+/g, ''), action)();
    const now = performance.now();
    this.#burst = { size: now - this.#burst.lastAt < FLOOD_GAP_MS ? this.#burst.size + 1 : 1, lastAt: now };
    const last = this.#last;
    if (options.mayRepeat && last?.message.text === text && last.message.level === origin.level) {
      Object.assign(last.message, { recurs, times: last.message.times + 1 });
      last.observation = log.repeat(last.observation);
      return last.message;
    }
    const stack = origin.stack.filter(({ url }) => url).slice(0, MAX_STACK_FRAMES);
    const message = { ...origin, text, stack, recurs, isRedundant: Boolean(options.isRedundant), times: 1 };
    this.#last = { message, observation: log.append({ kind: isError ? 'console.error' : 'console.message', message }) };
    return message;
  }
}
