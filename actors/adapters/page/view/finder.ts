import type { Found } from '../../../../protocol/panel-state.ts';
import { optional } from '../cdp/session.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { learnAllClosedRoots } from '../frames/closed-roots.ts';
import { frameIn } from '../frames/frames.ts';
import { OnDemand } from '../frames/on-demand.ts';
import type { World } from '../frames/world.ts';
import type { Box } from '../in-page/geometry.ts';
import type { Search } from '../live.ts';
import { inTabViewport } from '../reading/boxes.ts';
import type { Tab } from '../tab/tab.ts';
import type * as inPage from './in-page/find.ts';
import script from './in-page/find.ts?script';
import type { Screencast } from './screencast.ts';

const MAX_MATCHES = 2_000;
const SEARCH_TIMEOUT_MS = 15_000;
const MEASURE_TIMEOUT_MS = 2_000;

const find = new OnDemand<typeof inPage>(script);

/** `index` counts within the match's own document. */
interface Match {
  world: World;
  index: number;
  isAbove: boolean;
}

/** One viewer's Find in one tab. The highlights are measured again with each new picture, so a still page costs nothing. */
export class Finder implements Search {
  #query = '';
  #matches: Match[] = [];
  #current = 0;
  #asked: { query: string; step: number } | undefined;
  #needsMeasuring = false;
  #isWorking = false;
  #isEnded = false;
  readonly #stops: (() => void)[];

  constructor(
    private readonly tab: Tab,
    private readonly screencast: Pick<Screencast, 'pageScale'>,
    private readonly report: (found: Found | undefined) => void,
  ) {
    this.#stops = [
      tab.session.on('Page.screencastFrame', () => this.#matches.length > 0 && void this.#work()),
      tab.session.on('Page.frameNavigated', ({ frame }) => frame.parentId ?? this.#clear()),
    ];
  }

  find(query: string, step: number): void {
    this.#asked = { query, step: step + (this.#asked?.query === query ? this.#asked.step : 0) };
    void this.#work();
  }

  end(): void {
    for (const stop of this.#stops) stop();
    for (const world of this.#worlds) void optional(find.call(world, 'forget'));
    this.#clear();
    this.#isEnded = true;
  }

  get #worlds(): World[] {
    return [...new Set(this.#matches.map(({ world }) => world))];
  }

  #clear(): void {
    [this.#query, this.#matches] = ['', []];
    this.report(undefined);
  }

  /** One search or measurement runs at a time, and the next takes the latest request. */
  async #work(): Promise<void> {
    this.#needsMeasuring = true;
    if (this.#isWorking) return;
    this.#isWorking = true;
    while (this.#takeTurn()) {
      const asked = this.#asked;
      this.#asked = undefined;
      if (asked) await this.#search(asked);
      const highlights = (await Promise.all(this.#worlds.map((world) => this.#highlightsIn(world)))).flat();
      const count = Math.min(this.#matches.length, MAX_MATCHES);
      const hasMore = this.#matches.length > count;
      if (this.#query && !this.#isEnded) this.report({ count, hasMore, current: this.#current, highlights });
    }
    this.#isWorking = false;
  }

  #takeTurn(): boolean {
    const isNeeded = this.#needsMeasuring && !this.#isEnded;
    this.#needsMeasuring = false;
    return isNeeded;
  }

  /** Each step searches again, as the page may have changed. A new query starts from the top of the viewport. */
  async #search({ query, step }: { query: string; step: number }): Promise<void> {
    const searching = this.tab.frames.main.world().then((world) => matchesIn(world, query));
    const matches = await tryWithin(SEARCH_TIMEOUT_MS, searching);
    if (this.#isEnded) return;
    if (!matches) return this.#clear();
    const count = Math.min(matches.length, MAX_MATCHES);
    const firstInView = Math.max(
      0,
      matches.findIndex(({ isAbove }) => !isAbove),
    );
    const index = query === this.#query ? this.#current + step : firstInView;
    [this.#query, this.#matches, this.#current] = [query, matches, count && ((index % count) + count) % count];
    const current = matches[this.#current];
    if (current) await tryWithin(MEASURE_TIMEOUT_MS, reveal(current));
  }

  async #highlightsIn(world: World): Promise<Found['highlights']> {
    const current = this.#matches[this.#current];
    const measure = async () => {
      const own = await find.call(world, 'highlights', current?.world === world ? current.index : -1);
      const boxes = await inTabViewport(world.frame, own);
      return own.map((highlight, index) => ({ ...highlight, ...scaled(boxes[index] ?? highlight, this.screencast) }));
    };
    return (await tryWithin(MEASURE_TIMEOUT_MS, measure())) ?? [];
  }
}

const scaled = ({ x, y, width, height }: Box, { pageScale }: { pageScale: number }): Box => ({
  x: x * pageScale,
  y: y * pageScale,
  width: width * pageScale,
  height: height * pageScale,
});

/** The matches of a document and its frames, in the order of the page. A frame that is stuck has none. */
async function matchesIn(world: World, query: string): Promise<Match[]> {
  await learnAllClosedRoots(world);
  const { count, above, frames } = await find.call(world, 'search', query, MAX_MATCHES + 1);
  const inFrames = await Promise.all(
    frames.map(async ({ id, after, isAbove }) => {
      const frame = await frameIn({ world, id });
      const inner = (await frame?.ifResponsive((each) => matchesIn(each, query))) ?? [];
      return { after, inner: inner.map((match) => ({ ...match, isAbove: isAbove || match.isAbove })) };
    }),
  );
  const matches = Array.from({ length: count }, (_, index) => ({ world, index, isAbove: index < above }));
  for (const { after, inner } of inFrames.reverse()) matches.splice(after, 0, ...inner);
  return matches.slice(0, MAX_MATCHES + 1);
}

/** Scrolls the match's own document, and then each one around it. */
async function reveal({ world, index }: Match): Promise<void> {
  let box = await find.call(world, 'reveal', index);
  for (let { frame } = world; box && frame.parent; frame = frame.parent) {
    const owner = await frame.owner();
    const [outer] = await owner.world.call('boxesOutOfFrame', owner.id, [box]);
    box = outer ? await find.call(owner.world, 'revealInFrame', owner.id, outer) : null;
  }
}
