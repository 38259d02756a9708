import { BoundedMap } from '../../../../protocol/bounded-map.ts';
import {
  hasFailed,
  isPending,
  type ConsoleMessage,
  type NetworkRequest,
  type Observation,
} from '../../../../protocol/observations.ts';
import type { PageDiff } from '../../../../protocol/steps.ts';
import { gistOf } from '../logs/repeats.ts';

const MAX_AWAITED = 50;
const MAX_REMEMBERED = 100;

/** A poll that keeps failing, or an error in a timer, is left out once it has been told this many times. */
const MAX_RETELLINGS = 2;

/** Frameworks log one error several times over, within about this long. */
const ECHO_MS = 1_000;

/** A shorter name may be in an overlay's text by chance. */
const MIN_QUOTED_CHARS = 10;

/** What one session or task has been told of one tab. */
export class Reader {
  /** The requests that were shown as pending, whose end is news even if they succeed. */
  readonly awaited = new BoundedMap<NetworkRequest, true>(MAX_AWAITED);
  /** What a reply has shown since the cursor: observations, and requests whose outcome it gave. */
  readonly #shown = new WeakSet<Observation | NetworkRequest>();
  /** How many of a repeated message's occurrences the reader knows of. */
  readonly #repeats = new WeakMap<ConsoleMessage, number>();
  /** When each error that the reader was lately shown had been logged. */
  readonly #errorTimes = new BoundedMap<string, number>(MAX_REMEMBERED);
  /** The names on the lines that the latest reply's effect reported as added. */
  #addedNames: string[] = [];
  readonly #tellings = new BoundedMap<string, number>(MAX_REMEMBERED);

  /** `cursor` is the last `seq` that the reader has been told of. */
  constructor(public cursor: number) {}

  noteShown(observations: Observation[]): void {
    for (const observation of observations) {
      this.#shown.add(observation);
      if (observation.kind === 'console.error') {
        this.newRepeatsOf(observation.message);
        this.#errorTimes.set(gistOf(observation.message.text), observation.at);
      }
      if (observation.kind !== 'request.began') continue;
      const { request } = observation;
      if (hasFailed(request)) this.#shown.add(request);
      if (isPending(request) && !hasFailed(request)) this.awaited.set(request, true);
      else this.awaited.delete(request);
    }
  }

  noteDiff(diff: PageDiff | undefined): void {
    const added = diff?.lines.filter(({ sign }) => sign === '+') ?? [];
    this.#addedNames = added
      .map(({ head }) => head.slice(head.indexOf('"') + 1, -1))
      .filter(({ length }) => length >= MIN_QUOTED_CHARS);
  }

  /** Whether the observation only says again what a reply has just shown. */
  isEcho(observation: Observation): boolean {
    if (observation.kind === 'overlay') return this.#addedNames.some((name) => observation.text.includes(name));
    if (observation.kind !== 'console.error') return false;
    return observation.at - (this.#errorTimes.get(gistOf(observation.message.text)) ?? -Infinity) < ECHO_MS;
  }

  hasSeen(item: Observation | NetworkRequest): boolean {
    return this.#shown.has(item);
  }

  /** How often a message has been logged since the reader last saw it. */
  newRepeatsOf(message: ConsoleMessage): number {
    const known = this.#repeats.get(message) ?? 0;
    this.#repeats.set(message, message.times);
    return Math.max(message.times - known, 1);
  }

  /** Counts a telling of something that recurs by itself, and returns whether it is still worth a line. */
  mayRetell(key: string): boolean {
    const tellings = (this.#tellings.get(key) ?? 0) + 1;
    this.#tellings.set(key, tellings);
    return tellings <= MAX_RETELLINGS;
  }

  /** The page's code has changed, so that an error which goes on is news again. */
  forgetTellings(): void {
    this.#tellings.clear();
  }
}
