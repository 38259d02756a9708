import type { Protocol } from 'devtools-protocol';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';
import { clip } from '../../../../protocol/quote.ts';
import { contentsOf, formatted, isAbridged, previewOf } from './console-text.ts';
import { Routines } from './background-activity.ts';
import { positionsIn, type Position } from './source-maps.ts';

export const LEVELS = ['debug', 'log', 'info', 'warning', 'error'] as const;
export type Level = (typeof LEVELS)[number];

const MAX_MESSAGES = 1_000;
const MAX_TEXT_CHARS = 4_000;
const MAX_STACK_FRAMES = 12;

/** In a flood, objects keep the previews that came with them. */
const MAX_OBJECT_READS = 20;

const FLOOD_MESSAGES = 500;
const FLOOD_GAP_MS = 1_000;

const LEVEL_OF = new Map<string, Level>([
  ...LEVELS.map((level) => [level, level] as const),
  ['verbose', 'debug'],
  ['assert', 'error'],
]);

export interface Message {
  mark: number;
  readonly level: Level;
  text: string;
  /** The text with its objects' whole contents, while those are being read. */
  fuller?: Promise<void>;
  readonly stack: Position[];
  /** It is an error object, so its whole stack is worth showing. */
  readonly thrown: boolean;
  /** An action's report leaves it out: the page logs it all the time, or the network log says it better. */
  quiet: boolean;
  times: number;
}

/** A tab's console, from its frames and workers too. */
export class ConsoleLog {
  /** Counts the messages so far. */
  mark = 0;
  dropped = 0;
  #errors: Message[] = [];
  #others: Message[] = [];
  #last: Message | undefined;
  #objectReads = 0;
  #burst = { size: 0, lastAt: 0 };
  readonly #routines = new Routines();

  constructor(private readonly tab: Tab) {}

  get messages(): Message[] {
    return [...this.#errors, ...this.#others].sort((one, other) => one.mark - other.mark);
  }

  /** Chromium hands over some thousands of messages a second, and the page waits for it. */
  get isFlooding(): boolean {
    return this.#burst.size > FLOOD_MESSAGES && performance.now() - this.#burst.lastAt < FLOOD_GAP_MS;
  }

  errorsSince(mark: number): Message[] {
    return this.#errors.filter((message) => message.mark > mark && !message.quiet);
  }

  clear(): void {
    this.#errors = [];
    this.#others = [];
    this.#last = undefined;
    this.dropped = 0;
  }

  follow(session: Session): void {
    let calls = 0;
    session.on('Runtime.consoleAPICalled', (event) => {
      this.#called(session, event);
      // Chromium keeps every logged object alive for us until it is told not to.
      if ((calls += 1) % MAX_MESSAGES === 0) session.tell('Runtime.releaseObjectGroup', { objectGroup: 'console' });
    });
    session.on('Runtime.exceptionThrown', ({ exceptionDetails }) => this.#threw(session, exceptionDetails));
    session.on('Log.entryAdded', ({ entry }) => this.#logged(entry));
    session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.#routines.forget();
    });
    session.tell('Runtime.enable');
    session.tell('Log.enable');
  }

  #called(session: Session, { type, args, stackTrace }: Protocol.Runtime.ConsoleAPICalledEvent): void {
    if (type === 'endGroup' || type === 'clear') return;
    const own = positionsIn(args.find(({ subtype }) => subtype === 'error')?.description ?? '');
    const prefix = type === 'assert' ? 'Assertion failed: ' : '';
    const stack = own.length ? own : (stackTrace?.callFrames ?? []);
    this.#addValues(session, prefix, args, LEVEL_OF.get(type) ?? 'log', stack, own.length > 0 || type === 'trace');
  }

  #threw(session: Session, details: Protocol.Runtime.ExceptionDetails): void {
    const { exception, text, stackTrace, url = '', lineNumber, columnNumber } = details;
    const own = positionsIn(exception?.description ?? '');
    const stack = own.length ? own : (stackTrace?.callFrames ?? [{ url, lineNumber, columnNumber }]);
    const prefix = exception ? `${/^Uncaught( \(in promise\))?/.exec(text)?.[0] ?? 'Uncaught'} ` : text;
    this.#addValues(session, prefix, exception ? [exception] : [], 'error', stack, true);
  }

  /** The browser's own messages: a blocked script, a refused request, a deprecation. */
  #logged({ source, level, text, url = '', lineNumber, stackTrace }: Protocol.Log.LogEntry): void {
    // A worker's messages also come from the worker itself, with their objects.
    if (source === 'worker' || source === 'recommendation' || url.endsWith('/favicon.ico')) return;
    const isRequest = source === 'network' && text.startsWith('Failed to load resource');
    const cause = this.tab.browser.owner.explainFailure(url) ?? (text.includes('SOCKS') && 'the connection failed');
    const said = text.replace(/net::ERR_\w+/, (code) => cause || code) + (isRequest ? ` ${url}` : '');
    const stack = stackTrace?.callFrames ?? (lineNumber === undefined ? [] : [{ url, lineNumber, columnNumber: 0 }]);
    const message = this.#add(LEVEL_OF.get(level) ?? 'log', said, stack, false, true);
    message.quiet ||= isRequest;
  }

  #addValues(
    session: Session,
    prefix: string,
    values: Protocol.Runtime.RemoteObject[],
    level: Level,
    stack: Position[],
    thrown: boolean,
  ): void {
    const readsMore = this.#objectReads < MAX_OBJECT_READS && values.some(isAbridged);
    const message = this.#add(level, prefix + formatted(values, values.map(previewOf)), stack, thrown, !readsMore);
    if (!readsMore) return;
    this.#objectReads += 1;
    message.fuller = Promise.all(values.slice(0, 20).map((value) => contentsOf(session, value))).then((texts) => {
      this.#objectReads -= 1;
      message.text = clip(prefix + formatted(values, texts), MAX_TEXT_CHARS);
      message.fuller = undefined;
    });
  }

  #add(level: Level, whole: string, stack: Position[], thrown: boolean, mayRepeat: boolean): Message {
    // A slice would keep the whole of a huge string alive.
    const text = whole.length > MAX_TEXT_CHARS ? Buffer.from(clip(whole, MAX_TEXT_CHARS)).toString() : whole;
    const action = this.tab.watch?.action;
    const quiet = level === 'error' && this.#routines.note(text.replace(/\d+/g, ''), action)() && action !== undefined;
    const mark = (this.mark += 1);
    const now = performance.now();
    this.#burst = { size: now - this.#burst.lastAt < FLOOD_GAP_MS ? this.#burst.size + 1 : 1, lastAt: now };
    const last = this.#last;
    if (mayRepeat && last?.text === text && last.level === level)
      return Object.assign(last, { mark, quiet, times: last.times + 1 });
    const kept = stack.filter(({ url }) => url).slice(0, MAX_STACK_FRAMES);
    this.#last = { mark, level, text, stack: kept, thrown, quiet, times: 1 };
    (level === 'error' ? this.#errors : this.#others).push(this.#last);
    if (this.#errors.length + this.#others.length > MAX_MESSAGES)
      this.dropped += (this.#others.length > MAX_MESSAGES / 10 ? this.#others : this.#errors).shift()?.times ?? 0;
    return this.#last;
  }
}
