// Finds what goes wrong in a tab after an action has been answered, for the timeline, whether or not an agent calls again.
import type { NewsItem, Observation } from '../../../../protocol/observations.ts';
import type { LateObservation } from '../../../../protocol/steps.ts';
import { optional } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';
import type { TabNews } from './tab-news.ts';

/** Errors come in bursts, which are reported together. */
const BATCH_MS = 200;
/** What begins later than this after an action is not blamed on it. A request that began sooner may end at any time. */
const BLAME_MS = 60_000;
const MAX_CAUSES = 50;

const FAILURES = new Set<Observation['kind']>([
  'request.failed',
  'console.error',
  'socket.closed',
  'cookie.refused',
  'overlay',
  'blanked',
]);

type Listener = (found: LateObservation[]) => void;

export class Aftermath {
  /** The latest actions, oldest first. */
  readonly #causes: { at: number; listener: Listener | undefined }[] = [];
  #isDue = false;

  constructor(
    private readonly tab: Pick<Tab, 'log' | 'watch' | 'session'>,
    private readonly news: TabNews,
  ) {
    tab.log.onAppend((observation) => {
      if (this.#mayBeLate(observation) && this.#listenerFor(observation)) this.#collectSoon();
    });
  }

  /** Call as an action begins. Without a listener it is one that no step records, so what follows it is nobody's. */
  follow(listener?: Listener): void {
    if (!listener && !this.#causes.at(-1)?.listener) return;
    // A reader starts at the present document, which the action may be about to leave.
    this.news.readerFor(this);
    if (this.#causes.push({ at: performance.now(), listener }) > MAX_CAUSES) this.#causes.shift();
  }

  /** Takes the observations that an action's effect has, which are not late. */
  noteShown(observations: Observation[]): void {
    this.news.readerFor(this).noteShown(observations);
  }

  #mayBeLate(observation: Observation): boolean {
    if (observation.kind !== 'request.ended') return FAILURES.has(observation.kind);
    return this.#causes.length > 0 && this.news.readerFor(this).awaited.has(observation.request);
  }

  #listenerFor(observation: Observation): Listener | undefined {
    const isOfRequest = observation.kind === 'request.failed' || observation.kind === 'request.ended';
    const beganAt = isOfRequest ? observation.request.beganAt : observation.at;
    const cause = this.#causes.findLast(({ at }) => at <= beganAt);
    return cause && beganAt - cause.at < BLAME_MS ? cause.listener : undefined;
  }

  #collectSoon(): void {
    if (!this.#isDue) setTimeout(() => void optional(this.#collect()), BATCH_MS).unref();
    this.#isDue = true;
  }

  async #collect(): Promise<void> {
    this.#isDue = false;
    if (this.tab.session.closed) return;
    if (this.tab.watch) return this.#collectSoon();
    const news = await this.news.take(this, { looks: false });
    const isLate = ({ observation: { kind } }: NewsItem) => kind === 'request.ended' || FAILURES.has(kind);
    for (const { observation, times } of news?.items.filter(isLate) ?? [])
      this.#listenerFor(observation)?.([{ observation, times }]);
  }
}
