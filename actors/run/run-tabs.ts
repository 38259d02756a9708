import type { Workspace } from '../workspace/workspace.ts';

const MAX_ROUNDS_OF_POST = 100;

/** The tabs that one run may reach: the one that it began on, those that it opened, and their pop-ups. */
export class RunTabs {
  readonly #own = new Set<string>();
  #current: string;

  constructor(
    private readonly workspace: Workspace,
    readonly first: string,
  ) {
    this.#own.add((this.#current = first));
  }

  /** A run has its own, so it never moves that of its agent. */
  get current(): string {
    return this.#current;
  }

  moveTo(tab: string): void {
    const { id, runtime } = this.workspace;
    this.#own.add((this.#current = tab));
    runtime.events.send('workspace', id, { type: 'tab.shown', tab });
  }

  /** Whether the run has been on this tab. No other run may then begin there. */
  holds(tab: string): boolean {
    return this.#own.has(tab);
  }

  reaches(tab: string): boolean {
    if (this.#own.has(tab)) return true;
    const { model, runtime } = this.workspace;
    if ([...runtime.runs.live.values()].some((run) => run.tabs.holds(tab))) return false;
    const opener = model.tabs.find(({ id }) => id === tab)?.opener;
    return Boolean(opener && this.reaches(opener));
  }

  /** Gives whether the run still has a tab, now that some may have closed. */
  survive(): boolean {
    const { tabs } = this.workspace.model;
    for (const tab of this.#own) if (!tabs.some(({ id }) => id === tab)) this.#own.delete(tab);
    const next = this.#own.has(this.#current) ? this.#current : [...this.#own].at(-1);
    if (next) this.#current = next;
    return next !== undefined;
  }

  /** Detaches from the person's browser as soon as nothing else needs it, which takes its banner away. */
  async giveBack(): Promise<void> {
    const { id, runtime, vm } = this.workspace;
    const { events } = runtime;
    // A call's request for a lease may be in the post. On a host that never rests, the browser's idle timer does this.
    for (let rounds = 0; rounds < MAX_ROUNDS_OF_POST && !events.isIdle; rounds += 1) await events.flush();
    const isWanted = Object.values(this.workspace.model.sessions).some(({ tab }) => tab !== null);
    if (!isWanted && events.isIdle && vm.state.matches({ running: 'idle' }))
      events.send('vm', id, { type: 'destroy.requested' });
  }
}
