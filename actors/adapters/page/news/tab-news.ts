// "Since your last call": what a tab's log has gained that a session has not been told. text/news-text.ts words it.
import { hasFailed, ofKind, type News, type NewsItem, type Observation } from '../../../../protocol/observations.ts';
import { Watch } from '../effects/watch.ts';
import { copyToShow } from '../effects/report.ts';
import { gistOf } from '../logs/repeats.ts';
import type { Tab } from '../tab/tab.ts';
import { Reader } from './reader.ts';
import { SymptomCheck } from './symptom-check.ts';
import { ViewNews } from './view-news.ts';

/** How many different things of each kind are told. The rest are counted. */
const MAX_PER_KIND = 3;

const ITEM_KINDS = [
  'request.failed',
  'request.ended',
  'console.error',
  'socket.closed',
  'cookie.refused',
  'prompt.refused',
  'route.skipped',
  'overlay',
  'blanked',
  'navigation',
  'paused',
] as const;

/** Only the latest of each of these kinds says anything about the page as it is now. */
const LATEST_ONLY = new Set<Observation['kind']>(['overlay', 'blanked', 'navigation']);

export class TabNews {
  /** Weak, so that a cursor goes with its session or task. */
  readonly #readers = new WeakMap<object, Reader>();
  readonly #symptoms: SymptomCheck;
  readonly #view: ViewNews;
  /** The `seq` of the present document's navigation. */
  #documentSeq = 0;

  constructor(private readonly tab: Tab) {
    this.#symptoms = new SymptomCheck(tab);
    this.#view = new ViewNews(tab.emulation);
    tab.log.onAppend((observation) => {
      if (observation.kind === 'navigation' && !observation.isSameDocument) this.#documentSeq = observation.seq;
    });
  }

  /** A reader who is new to the tab starts at its present document. */
  readerFor(key: object): Reader {
    const reader = this.#readers.get(key) ?? new Reader(this.#documentSeq);
    this.#readers.set(key, reader);
    return reader;
  }

  /** Returns what the reader has not been told, and moves its cursor on. `looks` also checks the page for symptoms. */
  async take(key: object, { looks = true } = {}): Promise<News | undefined> {
    const { tab } = this;
    const reader = this.readerFor(key);
    if (tab.privacy.isPrivate) return undefined;
    await Promise.all([looks && this.#symptoms.run(), tab.network.bodies.check([...reader.awaited.keys()])]);
    const groups = this.#groupsOf(this.#advance(reader), reader);
    const told = ITEM_KINDS.flatMap((kind) =>
      groups.filter(({ observation }) => observation.kind === kind).slice(0, MAX_PER_KIND),
    );
    const view = this.#view.take(key);
    if (!told.length && !view) return undefined;
    const items = await Promise.all(
      told.map(async (item) => ({ ...item, observation: await copyToShow(tab, item.observation) })),
    );
    const omitted = groups.filter((group) => !told.includes(group)).reduce((sum, { times }) => sum + times, 0);
    items.sort((one, other) => one.observation.seq - other.observation.seq);
    return { pageUrl: tab.frames.main.url, view, items, omitted };
  }

  /** What an action that is still in progress has caused is left for that action's report. */
  #advance(reader: Reader): Observation[] {
    const { log, watch } = this.tab;
    const from = reader.cursor;
    reader.cursor = Math.max(from, watch instanceof Watch ? watch.cursor : log.cursor);
    if (this.#documentSeq > from || log.since(from, 'hotUpdate').length) reader.forgetTellings();
    return log.since(from, ...ITEM_KINDS).filter((each) => each.seq <= reader.cursor && this.#isNews(each, reader));
  }

  #isNews(observation: Observation, reader: Reader): boolean {
    if (reader.hasSeen(observation) || reader.isEcho(observation)) return false;
    switch (observation.kind) {
      case 'request.ended':
        return reader.awaited.delete(observation.request) && !hasFailed(observation.request);
      case 'request.failed':
        reader.awaited.delete(observation.request);
        return !reader.hasSeen(observation.request) && !this.tab.network.isHotReload(observation.request);
      case 'console.error':
        return !observation.message.isRedundant;
      case 'navigation':
        return !observation.isSameDocument || this.#changesPath(observation);
      case 'overlay':
      case 'blanked':
        return observation.seq > this.#documentSeq;
      default:
        return true;
    }
  }

  /** Apps keep their state in the query and the fragment, and rewrite those all the time. */
  #changesPath({ seq, url }: Observation<'navigation'>): boolean {
    const previous = this.tab.log.since(0, 'navigation').findLast((each) => each.seq < seq);
    const routeOf = (address = '') => address.replace(/\?[^#]*/, '').replace(/#(?![/!]).*/, '');
    return routeOf(previous?.url) !== routeOf(url);
  }

  /** Folds repeats into one item each. */
  #groupsOf(observations: Observation[], reader: Reader): NewsItem[] {
    const groups = new Map<string, NewsItem & { recurs: boolean }>();
    for (const observation of observations) {
      const key = keyOf(observation);
      const before = groups.get(key);
      const isLatestOnly = LATEST_ONLY.has(observation.kind);
      const times = observation.kind === 'console.error' ? reader.newRepeatsOf(observation.message) : 1;
      groups.set(key, {
        observation: before ? merged(before.observation, observation) : observation,
        times: isLatestOnly ? 1 : (before?.times ?? 0) + times,
        isEarlier: observation.seq < this.#documentSeq,
        recurs: (before?.recurs ?? true) && this.#recurs(observation),
      });
    }
    return [...groups].filter(([key, { recurs }]) => reader.mayRetell(key) || !recurs).map(([, item]) => item);
  }

  #recurs(observation: Observation): boolean {
    if (observation.kind === 'console.error') return observation.message.recurs;
    if (observation.kind === 'prompt.refused') return true;
    return 'request' in observation && this.tab.network.isBackground(observation.request);
  }
}

function merged(earlier: Observation, later: Observation): Observation {
  const [first, second] = ofKind([earlier, later], 'paused');
  return first && second ? { ...second, forMs: first.forMs + second.forMs } : later;
}

/** Observations with the same key are repeats of one thing. */
function keyOf(observation: Observation): string {
  const { kind } = observation;
  if (kind === 'console.error') return `${kind} ${gistOf(observation.message.text).slice(0, 400)}`;
  if (kind === 'cookie.refused') return `${kind} ${observation.cookie.name} ${observation.cookie.reasons.join()}`;
  if (kind === 'prompt.refused') return `${kind} ${observation.feature} ${observation.url ?? ''}`;
  if (kind === 'route.skipped') return `${kind} ${observation.method} ${observation.url.split('?', 1).join()}`;
  if (!('request' in observation)) return kind;
  const { method, url, status, failure, bodyError, close } = observation.request;
  return [kind, method, url.split('?', 1), status, failure, bodyError?.message, close?.code].join(' ');
}
