import type { Page } from '../adapters/page/driver.ts';
import type { TaskTabs } from '../calls/context/call.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The tabs that one run may reach: the one that it began on, those that it opened, and their pop-ups. */
export class RunTabs implements TaskTabs {
  readonly #own = new Set<string>();
  #current: string;
  #page: Page | undefined;

  constructor(
    private readonly workspace: Workspace,
    readonly first: string,
    private readonly isHeldByAnyRun: (tab: string) => boolean,
  ) {
    this.moveTo((this.#current = first));
  }

  get current(): string {
    return this.#current;
  }

  /** Why the current tab has gone, unless it simply closed. */
  get lossCause(): string | undefined {
    return this.#page?.lossCause;
  }

  moveTo(tab: string): void {
    this.#own.add((this.#current = tab));
    this.#page = this.workspace.browser?.tabs.get(tab);
  }

  /** Whether the run has used this tab. If so, no other run may start there. */
  holds(tab: string): boolean {
    return this.#own.has(tab);
  }

  reaches(tab: string): boolean {
    if (this.#own.has(tab)) return true;
    if (this.isHeldByAnyRun(tab)) return false;
    const opener = this.workspace.model.tabs.find(({ id }) => id === tab)?.opener;
    return Boolean(opener && this.reaches(opener));
  }

  /** Forgets the tabs that have closed. Returns whether the run has any left. */
  prune(): boolean {
    const { tabs } = this.workspace.model;
    for (const tab of this.#own) if (!tabs.some(({ id }) => id === tab)) this.#own.delete(tab);
    const next = this.#own.has(this.#current) ? this.#current : [...this.#own].at(-1);
    if (next) this.moveTo(next);
    return next !== undefined;
  }
}
