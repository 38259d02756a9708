import { idOf } from '../../protocol/config/ids.ts';
import type { FakePage } from '../fakes/page.ts';
import type { Fact } from '../world/facts.ts';
import type { World } from '../world/world.ts';

/** True or false where the rule leaves no doubt, and undefined where either is right. */
export type Certainty = boolean | undefined;

interface Use {
  viewer: string;
  at: number;
  /** When the page was first seen with no caret, and since when it has had none. */
  caretLeftAt?: number;
  caretGoneSince?: number;
}

/** What the person has done in one workspace, worked out from their own actions. It is exact only while the world is calm. */
export class Person {
  /** The page that they last chose or used. */
  chosen: FakePage | undefined;
  /** How many times they have chosen or used a page. */
  choices = 0;
  control: { viewer: string; awaySince?: number } | undefined;
  /** Whether control ended in their absence, and they have not dismissed that notice. */
  hasLapsed = false;
  touchedAt = -Infinity;
  readonly apps = new Set<string>();
  #use: Use | undefined;
  #focused: string | undefined;
  /** The pages that were closed to agents, and the page of the oldest waiting request, when the world was last at rest. */
  #private: FakePage[] = [];
  #requested: FakePage | undefined;

  constructor(
    private readonly world: World,
    readonly workspace: string,
  ) {}

  /** Rule 12's "busy", at this time if nothing else happens. */
  isBusy(at = this.world.now): Certainty {
    const { touchMs, caretMs } = this.world.timings;
    const use = this.#use;
    if (this.control) return true;
    if (!use || at >= use.at + touchMs + caretMs) return false;
    if (at < use.at + touchMs || use.caretLeftAt === undefined) return true;
    // The host looks for the caret at intervals.
    return at >= (use.caretGoneSince ?? Infinity) + touchMs ? false : undefined;
  }

  onFact(fact: Fact): void {
    this.#lapse();
    if (fact.type === 'browser.destroyed' && fact.browser === this.chosen?.browser)
      this.#use = this.control = undefined;
    if (fact.type === 'page.opened' && fact.page.opener && fact.page.opener === this.chosen) {
      if (this.control || this.world.now < (this.#use?.at ?? -Infinity) + this.world.timings.touchMs)
        this.#choose(fact.page);
    }
    if (fact.type === 'page.closed' && fact.page === this.chosen) {
      this.#use = undefined;
      if (fact.page.opener?.closed === false) this.chosen = fact.page.opener;
    }
    if (fact.type === 'action' && 'workspace' in fact.action && fact.action.workspace === this.workspace)
      this.#onAction(fact.action);
    if (!('workspace' in fact) || fact.workspace !== this.workspace) return;

    if (fact.type === 'viewer.reported') {
      if (fact.inApp) this.apps.add(fact.viewer);
      if (fact.visible && this.control?.awaySince !== undefined) this.control = { viewer: fact.viewer };
    }
    if (fact.type === 'page.chosen') {
      this.#choose(fact.page);
      this.#use = undefined;
    }
    if (fact.type !== 'page.used' && fact.type !== 'page.taken') return;
    const { viewer, page, at } = fact;
    this.#choose(page);
    this.#use = { viewer, at };
    if (fact.type === 'page.used') this.touchedAt = at;
    if (fact.type === 'page.taken' || this.control || this.#private.includes(page))
      [this.control, this.hasLapsed] = [{ viewer }, false];
  }

  afterStep(): void {
    const { world, chosen } = this;
    const workspace = world.workspace(this.workspace);
    this.#lapse();
    if (!workspace || !world.isAtRest) return;
    // Rule 5 checks when a viewer counts as gone.
    const hasLeft = (viewer: string) => !(idOf('s', viewer) in workspace.presence.state.context.viewers);
    for (const app of this.apps) if (hasLeft(app)) this.apps.delete(app);
    if (this.control && hasLeft(this.control.viewer)) this.control.awaySince ??= world.now;
    if (this.#use && hasLeft(this.#use.viewer)) this.#use = undefined;
    if (this.#use && chosen) {
      const hasCaret = chosen.caret || chosen.isMarking || chosen.dialog !== undefined;
      this.#use.caretGoneSince = hasCaret ? undefined : (this.#use.caretGoneSince ?? world.now);
      this.#use.caretLeftAt ??= this.#use.caretGoneSince;
    }
    this.#focused = world.focusedIn(this.workspace);
    this.#private = world.browserOf(this.workspace)?.pages.filter(({ isPrivate }) => isPrivate) ?? [];
    this.#requested = world.pageOf(this.workspace, workspace.attention.queued[0]?.tab);
    if (workspace.attention.active?.kind === 'handoff') this.hasLapsed = false;
  }

  #onAction(action: Extract<Fact, { type: 'action' }>['action']): void {
    const { world, workspace } = this;
    switch (action.do) {
      case 'handBack':
        this.#use = this.control = undefined;
        return;
      case 'keepControl':
        if (this.control?.awaySince !== undefined) this.control.awaySince = world.now;
        return;
      case 'dismissLapse':
        this.hasLapsed = false;
        return;
      case 'closePanel':
      case 'sleep':
        if (action.agent === this.#focused) this.#use = undefined;
        return;
      case 'showRequest':
        this.#choose(this.#requested);
        this.#use = undefined;
        return;
      case 'focus': {
        const { active } = world.workspace(workspace)?.attention ?? {};
        const agent = action.agent ?? undefined;
        const asking = agent && active?.session === idOf('s', agent) ? world.pageOf(workspace, active.tab) : undefined;
        const page = agent ? (asking ?? world.currentOf({ workspace, agent })) : undefined;
        if (page || agent !== this.#focused) this.#use = undefined;
        this.#choose(page);
      }
    }
  }

  #choose(page: FakePage | undefined): void {
    if (page) [this.chosen, this.choices] = [page, this.choices + 1];
  }

  #lapse(): void {
    const { now, timings } = this.world;
    if (now >= (this.control?.awaySince ?? Infinity) + timings.awayMs)
      [this.control, this.hasLapsed] = [undefined, true];
  }
}
