// Liveness of calls: none waits, and none fails, without a cause that can be seen from outside.
import { idOf } from '../../protocol/config/ids.ts';
import { ACTION_TIMEOUT_MS } from '../../protocol/tools/definition.ts';
import type { FakeBrowser } from '../fakes/browser.ts';
import type { CallRecord } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import { named, turnOf } from './calls.ts';
import { inEachWorkspace, PROMPT_MS } from './calm.ts';
import { must } from './invariant.ts';

const READS = ['snapshot', 'wait_for'];
const TAKE_TURNS = [...READS, 'navigate', 'new_tab', 'click', 'evaluate', 'batch'];

export const isHeldByCall = (browser: FakeBrowser | undefined): boolean =>
  browser?.pages.some(({ running }) => [...running].some((work) => turnOf(work) === 'exclusive')) === true;

function waitsForPerson(world: World, { workspace, agent, tool }: CallRecord): boolean {
  const { attention, presence, questions } = world.workspace(workspace) ?? {};
  if (questions?.all.some(({ run }) => !run)) return true;
  if (tool !== 'handoff' && tool !== 'pick_element') return false;
  if (tool === 'pick_element' && world.browserOf(workspace)?.pages.some(({ isMarking }) => isMarking)) return true;
  if (Object.keys(presence?.state.context.viewers ?? {}).length === 0) return true;
  const isPicking = world
    .browserOf(workspace)
    ?.pages.some(({ running }) => [...running].some((work) => work.request.tool === 'pick'));
  const active = tool === 'handoff' || isPicking ? attention?.active : undefined;
  return [active, ...(attention?.queued ?? [])].some(
    (request) => request?.session === idOf('s', agent) && tool.startsWith(request.kind),
  );
}

export const callsProceed = inEachWorkspace(
  'A call waits only for its browser, its turn or the person',
  (world, workspace, person) => {
    /** The calls with no reason to wait, and the time by which each must have moved on. */
    let due = new Map<CallRecord, number>();
    let yielding: { call: CallRecord; since: number } | undefined;
    return {
      onTime() {
        for (const [call, by] of due) must(world.now <= by, () => `${named(call)} waits for nothing`);
        must(
          world.now <= (yielding?.since ?? Infinity) + ACTION_TIMEOUT_MS + PROMPT_MS,
          () => `${yielding ? named(yielding.call) : ''} waits for the person beyond its timeout`,
        );
      },
      atRest() {
        const pending = world.pendingIn(workspace);
        const browser = world.browserOf(workspace);
        const isAway = browser?.isAlive && (browser.state === 'booting' || browser.hung);
        const isHeld = pending.length > 0 && isHeldByCall(browser);
        const isTouched =
          world.now < person.touchedAt + world.timings.touchMs || browser?.pages.some(({ isPrivate }) => isPrivate);
        const waiting = pending.filter(
          (call) =>
            !isAway &&
            call.tool !== 'run' &&
            call.works.every(({ outcome }) => outcome) &&
            !waitsForPerson(world, call),
        );
        const mayQueue = (call: CallRecord) => TAKE_TURNS.includes(call.tool);
        // The person's input holds up an action, and so the reads behind it.
        const isYielding =
          isTouched &&
          (world.tasks.all.length > 0 || waiting.some((call) => mayQueue(call) && !READS.includes(call.tool)));
        const stuck = waiting.filter((call) => !mayQueue(call) || !(isHeld || isYielding));
        due = new Map(stuck.map((call) => [call, due.get(call) ?? world.now + PROMPT_MS]));

        const first = isHeld || world.tasks.all.length > 0 ? undefined : waiting.find(mayQueue);
        if (first !== yielding?.call)
          yielding = first?.tool === 'batch' ? undefined : first && { call: first, since: world.now };
      },
    };
  },
);

export const errorsHaveCauses = inEachWorkspace(
  'A call fails only for the cause that its error names',
  (world, workspace, person) => {
    /** When each error last had a cause. */
    const causedAt = new Map<string, number>();
    /** The browser in which each agent has opened a page, and the number of the call that did so. */
    const pages = new Map<string, { browser: FakeBrowser; calls: number }>();
    const CHECKED = [
      'DIALOG_OPEN',
      'PAGE_CRASHED',
      'USER_HAS_CONTROL',
      'BROWSER_START_FAILED',
      'BROWSER_NOT_INSTALLED',
    ];

    function noteCauses(): void {
      const note = (code: string, holds: unknown) => holds && causedAt.set(code, world.now);
      for (const { dialog, crashed, isPrivate } of world.browserOf(workspace)?.pages ?? []) {
        note('DIALOG_OPEN', dialog);
        note('PAGE_CRASHED', crashed);
        note('USER_HAS_CONTROL', isPrivate);
      }
      const isTouched = world.now <= person.touchedAt + world.timings.touchMs;
      const isAsked = world.workspace(workspace)?.attention.active?.kind === 'handoff';
      note('USER_HAS_CONTROL', isTouched || isAsked || person.isBusy(world.now - 1) !== false);
      note('BROWSER_START_FAILED', ['failed', 'stopping'].includes(world.stateOf(workspace)));
    }

    return {
      onTime: noteCauses,
      afterStep: () => (world.agents.pending.size > 0 ? noteCauses() : undefined),
      onFact(fact) {
        if (fact.type === 'launch.refused') causedAt.set('BROWSER_NOT_INSTALLED', world.now);
        if (fact.type !== 'call.answered' || fact.call.workspace !== workspace || fact.call.abandoned) return;
        const { call } = fact;
        const { code = '', agent, works } = call;
        noteCauses();
        must(
          !CHECKED.includes(code) || (causedAt.get(code) ?? -1) >= call.sentAt,
          () => `${named(call)} failed with ${code} for no reason`,
        );
        const page = pages.get(agent);
        must(
          code !== 'BROWSER_RESTARTED' || !page?.browser.isAlive || call.number < page.calls,
          () => `${named(call)} was told that its page is gone, though ${page?.browser.id ?? ''} is running`,
        );
        if (!code && call.tool === 'navigate' && !call.tab && works[0])
          pages.set(agent, { browser: works[0].page.browser, calls: world.calls.length });
      },
    };
  },
);
