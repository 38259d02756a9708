// Invariants that say exactly what must follow, which they can only while the order of causes is certain.
import type { Fact } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import type { Invariant, Watcher } from './invariant.ts';
import { Person } from './person.ts';

/** Covers the few milliseconds that a simulated browser takes to wake, open a tab or go. */
export const PROMPT_MS = 100;

interface CalmWatcher extends Pick<Watcher, 'onTime' | 'onFact' | 'afterStep'> {
  /** `facts` are all that has happened since the world was last at rest, which was at this same instant or before. */
  atRest?(facts: Fact[]): void;
}

/** Watches each host from its start, for as long as the world is calm. */
export const whileCalm = (name: string, watchHost: (world: World) => CalmWatcher): Invariant => ({
  name,
  watch(world) {
    let watcher: CalmWatcher | undefined;
    let facts: Fact[] = [];
    const current = () => (world.isCalm && world.host?.isStopping === false ? watcher : (watcher = undefined));
    return {
      onTime: () => current()?.onTime?.(),
      onFact(fact) {
        if (fact.type === 'host.started') [watcher, facts] = [watchHost(world), []];
        current()?.onFact?.(fact);
        if (watcher?.atRest) facts.push(fact);
      },
      afterStep() {
        current()?.afterStep?.();
        if (watcher?.atRest && world.isAtRest) watcher.atRest(facts.splice(0));
      },
    };
  },
});

/** As `whileCalm`, with a watcher for each workspace. Each gets every fact, and knows what the person has done there. */
export const inEachWorkspace = (
  name: string,
  watchWorkspace: (world: World, workspace: string, person: Person) => CalmWatcher,
): Invariant =>
  whileCalm(name, (world) => {
    const watchers = new Map<string, [Person, CalmWatcher]>();
    return {
      onTime: () => watchers.forEach(([, watcher]) => watcher.onTime?.()),
      onFact(fact) {
        if (fact.type === 'agent.joined' && !watchers.has(fact.workspace)) {
          const person = new Person(world, fact.workspace);
          watchers.set(fact.workspace, [person, watchWorkspace(world, fact.workspace, person)]);
        }
        for (const both of watchers.values()) for (const watcher of both) watcher.onFact?.(fact);
      },
      afterStep() {
        for (const both of watchers.values()) for (const watcher of both) watcher.afterStep?.();
      },
      atRest: (facts) => watchers.forEach(([, watcher]) => watcher.atRest?.(facts)),
    };
  });

/** Whether the scenario did one of these things in this workspace. */
export const did = (facts: Fact[], workspace: string, ...verbs: string[]): boolean =>
  facts.some(
    (fact) =>
      fact.type === 'action' &&
      verbs.includes(fact.action.do) &&
      'workspace' in fact.action &&
      fact.action.workspace === workspace,
  );
