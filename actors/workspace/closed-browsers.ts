import type { WorkspaceModel } from '../../machines/projections/workspace-model.ts';
import type { Clock } from '../../protocol/clock.ts';
import type { Loss } from '../../protocol/events.ts';
import type { ClosedBrowser } from '../../protocol/panel-state.ts';
import type { Redactor } from '../../protocol/redaction/redactor.ts';
import type { TimelineBreak } from '../../protocol/timeline.ts';
import { Listeners } from '../runtime/listeners.ts';
import type { StepLog } from '../runtime/step-log.ts';
import type { Browser } from '../vm/browser.ts';

const MAX_BREAKS = 100;
const MAX_PAGES = 20;
const MAX_URL_CHARS = 4_000;

/** When and why a workspace's browsers went, and the pages that the person may want back. In memory only. */
export class ClosedBrowsers {
  /** Oldest first. A browser in which no step was taken has none. */
  breaks: readonly TimelineBreak[] = [];
  readonly #changes = new Listeners();
  readonly watch = this.#changes.watch;
  #last: ClosedBrowser | undefined;

  constructor(
    private readonly clock: Pick<Clock, 'now'>,
    private readonly steps: Pick<StepLog, 'findLast' | 'lastNumber' | 'isEmpty'>,
  ) {}

  /** Call as a browser goes, while it and the model still have its tabs. */
  record({ tabs, secrets }: Pick<Browser, 'tabs' | 'secrets'>, loss: Loss, model: WorkspaceModel): void {
    const at = this.clock.now();
    const afterStep = this.steps.lastNumber;
    if (!this.steps.isEmpty && this.breaks.at(-1)?.afterStep !== afterStep)
      this.breaks = [...this.breaks, { afterStep, at, loss }].slice(-MAX_BREAKS);

    const pages = new Map<string, ClosedBrowser['pages'][number]>();
    for (const { id, isClaimed = false } of model.tabs) {
      const url = addressToOffer(tabs.get(id)?.url ?? '', secrets.redactor);
      if (url && pages.size < MAX_PAGES) pages.set(url, { url, title: this.#titleOf(url), wasPersons: isClaimed });
    }
    if (pages.size > 0) this.#last = { loss, at, keptSignIns: model.keepsProfile, pages: [...pages.values()] };
    this.#changes.emit();
  }

  /** The last browser that had pages, with those of them that are not among `openUrls`. Undefined if none is left. */
  offer(openUrls: string[]): ClosedBrowser | undefined {
    const pages = this.#last?.pages.filter(({ url }) => !openUrls.includes(url)) ?? [];
    return this.#last && pages.length > 0 ? { ...this.#last, pages } : undefined;
  }

  /** Takes one address out of the offer, or all of them, and returns what was taken. */
  take(only?: string): string[] {
    if (!this.#last) return [];
    const taken = this.#last.pages.map(({ url }) => url).filter((url) => (only ?? url) === url);
    this.#last = { ...this.#last, pages: this.#last.pages.filter(({ url }) => !taken.includes(url)) };
    this.#changes.emit();
    return taken;
  }

  clear(): void {
    this.breaks = [];
    this.take();
  }

  /** The browser may be frozen or dead by now, so a title comes from the step that loaded the page. */
  #titleOf(url: string): string | undefined {
    const { destination } = this.steps.findLast(({ effect }) => effect?.destination?.url === url)?.effect ?? {};
    return (destination?.kind === 'loaded' && destination.title) || undefined;
  }
}

/** The address, or else the address without its query, whichever is first to hold no secret. */
const addressToOffer = (url: string, redactor: Redactor): string | undefined =>
  [url, url.replace(/[?#].*/s, '')].find(
    (each) => /^https?:/.test(each) && each.length <= MAX_URL_CHARS && redactor.report(each) === each,
  );
