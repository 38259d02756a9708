// Rules 4 and 5, against a model of what each person did.
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import { keyOf } from '../world/agents.ts';
import { callNumberOf } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import { must, type Invariant } from './invariant.ts';

interface PanelModel {
  workspace: string;
  agent: string;
  /** `unknown` follows a call that may or may not have revealed or hidden the panel. */
  is: 'untouched' | 'closedByPerson' | 'open' | 'unknown';
}

/** A workspace remembers a bounded number of disconnected sessions. A session that returns after eviction counts as new. */
function isForgotten(world: World, { workspace, agent }: Omit<PanelModel, 'is'>): boolean {
  const sessions = world.workspace(workspace)?.sessions;
  return sessions !== undefined && sessions.size >= 32 && ![...sessions.values()].some(({ name }) => name === agent);
}

export const noAutoReopen: Invariant = {
  name: 'Rule 4: a call reveals its panel, unless the person closed it',
  watch(world) {
    const panels = new Map<string, PanelModel>();
    /** By workspace: calls with a lower number may have been overtaken by a `hide` or a `close`. */
    const hiddenBefore = new Map<string, number>();
    const modelOf = ({ workspace, agent }: Omit<PanelModel, 'is'>) => {
      const panel = panels.get(keyOf({ workspace, agent })) ?? { workspace, agent, is: 'untouched' };
      panels.set(keyOf(panel), panel);
      return panel;
    };
    const mayHide = (workspace: string) => {
      hiddenBefore.set(workspace, world.calls.length);
      for (const panel of panels.values())
        if (panel.workspace === workspace && panel.is === 'open') panel.is = 'unknown';
    };
    const hiding = new Set<string>();

    return {
      onFact(fact) {
        if (fact.type === 'host.ended') panels.clear();
        if (fact.type === 'action' && fact.action.do === 'openPanel') modelOf(fact.action).is = 'open';
        if (fact.type === 'action' && fact.action.do === 'closePanel') modelOf(fact.action).is = 'closedByPerson';
        const call = fact.type === 'work.began' && world.calls[callNumberOf(fact.work.request)];
        if (
          call &&
          call.workspace !== OWN_BROWSER &&
          modelOf(call).is !== 'closedByPerson' &&
          call.number >= (hiddenBefore.get(call.workspace) ?? 0)
        )
          modelOf(call).is = 'open';
      },
      afterStep() {
        for (const call of world.agents.pending.keys()) {
          if (call.tool === 'hide' || call.tool === 'close') hiding.add(call.workspace);
          if (modelOf(call).is === 'untouched') modelOf(call).is = 'unknown';
        }
        for (const workspace of hiding) mayHide(workspace);
        for (const [key, panel] of panels) if (isForgotten(world, panel)) panels.delete(key);
        if (!world.isAtRest) return;
        if (world.now > world.rpcDisturbedUntil) hiding.clear();
        for (const { workspace, agent, is } of panels.values()) {
          const { open } = world.panelOf(workspace, agent);
          must(
            is !== 'closedByPerson' || !open,
            () => `the panel of ${agent} in ${workspace} reopened after the person closed it`,
          );
          must(is !== 'untouched' || !open, () => `the panel of ${agent} in ${workspace} opened by itself`);
          must(is !== 'open' || open, () => `the panel of ${agent} in ${workspace} is closed, but should be open`);
        }
      },
    };
  },
};

/** Returns whether a visible viewer is connected, or undefined while a vanished viewer may not have timed out yet. */
function isWatched({ people, now, timings, eventsLateAt }: World, workspace: string): boolean | undefined {
  let watched: boolean | undefined = false;
  for (const viewer of people.viewers.values()) {
    if (viewer.workspace !== workspace || !viewer.visible) continue;
    if (viewer.vanishedAt === undefined) return true;
    if (now < Math.max(viewer.vanishedAt, eventsLateAt) + timings.viewerMs) watched = undefined;
  }
  return watched;
}

export const panelFollowsFocus: Invariant = {
  name: 'Rule 5: the panel that is shown is the open one of the focused, waking session',
  watch(world) {
    const focused = new Map<string, string | null>();
    /** The workspaces that have been seen in the app, where the focus moves to an agent that arrives. */
    const inApp = new Set<string>();
    const asleep = new Map<string, Omit<PanelModel, 'is'>>();
    return {
      onFact(fact) {
        if (fact.type === 'host.ended') for (const notes of [focused, asleep]) notes.clear();
        if (fact.type !== 'action') return;
        const { action } = fact;
        if (action.do === 'watch' && action.inApp) inApp.add(action.workspace);
        if (action.do === 'focus') focused.set(action.workspace, action.agent);
        if (action.do === 'sleep') asleep.set(keyOf(action), action);
        if (action.do === 'wake') asleep.delete(keyOf(action));
      },
      afterStep() {
        for (const [key, session] of asleep) if (isForgotten(world, session)) asleep.delete(key);
        for (const [workspace, agent] of focused)
          if (agent && isForgotten(world, { workspace, agent })) focused.delete(workspace);
        if (!world.isAtRest) return;
        for (const workspace of world.workspaceNames) {
          const watched = isWatched(world, workspace);
          const { presence, sessions } = world.workspace(workspace) ?? {};
          const actual = sessions?.get(presence?.state.context.focused ?? '')?.name;
          const hasCalled = () => world.calls.some((call) => call.workspace === workspace && call.agent === actual);
          if (actual && actual !== focused.get(workspace) && inApp.has(workspace) && hasCalled())
            focused.set(workspace, actual);
          for (const { name: agent } of world.workspace(workspace)?.sessions.values() ?? []) {
            const { open, shown } = world.panelOf(workspace, agent);
            const showable =
              open && focused.get(workspace) === agent && !asleep.has(keyOf({ workspace, agent })) && watched;
            must(
              showable === undefined || shown === showable,
              () => `the panel of ${agent} in ${workspace} should ${shown ? 'not ' : ''}be shown`,
            );
          }
        }
      },
    };
  },
};
