import { holders, lineageOf, type WorkspaceModel } from '../../machines/projections/workspace-model.ts';
import { ignore } from '../../protocol/abort.ts';
import type { Deadline } from '../../protocol/deadline.ts';
import type { Browser } from '../vm/browser.ts';

/** The person may want to see what the last few agents did, and an agent that only lost its link comes back to its tab. */
const MAX_ABANDONED_TABS = 3;
const MAX_CLOSE_WAIT_MS = 1_000;

interface AbandonedTabsOptions {
  model: () => WorkspaceModel;
  /** Whether the person or a run is using this tab. */
  isInUse: (tab: string) => boolean;
}

/** Closes the tabs of agents that have left, beyond a few, so that their pages do not run for ever. */
export class AbandonedTabs {
  /** For each tab, the sessions that have named it in a call. The tab stays open until they have left too. */
  readonly #visitors = new Map<string, Set<string>>();
  readonly #closing = new Set<string>();

  constructor(private readonly options: AbandonedTabsOptions) {}

  noteVisit(tab: string, session: string): void {
    const { tabs, sessions } = this.options.model();
    for (const known of this.#visitors.keys()) if (!tabs.some(({ id }) => id === known)) this.#visitors.delete(known);
    const visitors = [...(this.#visitors.get(tab) ?? [])].filter((visitor) => sessions[visitor]);
    this.#visitors.set(tab, new Set(visitors).add(session));
  }

  /** Closes those that were abandoned first. The caller must hold a lease, which keeps the browser awake. Never rejects. */
  async closeSurplus({ tabs }: Pick<Browser, 'tabs'>, deadline: Deadline): Promise<void> {
    const model = this.options.model();
    const unwanted = (model.abandoned ?? []).filter((tab) => !this.#closing.has(tab) && !this.#isWanted(tab, model));
    const closing = unwanted.slice(0, -MAX_ABANDONED_TABS).map(async (tab) => {
      this.#closing.add(tab);
      await tabs.get(tab)?.close().catch(ignore);
      this.#closing.delete(tab);
    });
    if (closing.length > 0)
      await deadline.waitAtMost(MAX_CLOSE_WAIT_MS, (wait) => wait.race(Promise.all(closing))).catch(ignore);
  }

  #isWanted(tab: string, model: WorkspaceModel): boolean {
    const isPresent = (session: string) => model.sessions[session]?.connections || model.sessions[session]?.durable;
    return (
      lineageOf(model, model.onShow).includes(tab) ||
      holders(model, tab).length > 0 ||
      [...(this.#visitors.get(tab) ?? [])].some(isPresent) ||
      this.options.isInUse(tab)
    );
  }
}
