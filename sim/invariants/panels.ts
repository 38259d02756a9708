// Rules 4 and 5, against a model of what each person did.
import { keyOf } from '../world/agents.ts';
import { callNumberOf } from '../world/facts.ts';
import type { World } from '../world/world.ts';
import { must, type Invariant } from './invariant.ts';

interface Door {
  workspace: string;
  agent: string;
  /** `unknown` is after a call that may or may not have revealed or hidden it. */
  is: 'untouched' | 'closedByPerson' | 'open' | 'unknown';
}

/** A workspace remembers only so many sessions that have left. One that comes back after that is a new one. */
function isForgotten(world: World, { workspace, agent }: Omit<Door, 'is'>): boolean {
  const sessions = world.workspace(workspace)?.sessions;
  return sessions !== undefined && sessions.size >= 32 && ![...sessions.values()].some(({ name }) => name === agent);
}

export const noAutoReopen: Invariant = {
  name: 'Rule 4: a call reveals its panel, unless the person closed it',
  watch(world) {
    const doors = new Map<string, Door>();
    /** By workspace: calls with a lower number may have been overtaken by a `hide` or a `close`. */
    const hiddenBefore = new Map<string, number>();
    const doorOf = ({ workspace, agent }: Omit<Door, 'is'>) => {
      const door = doors.get(keyOf({ workspace, agent })) ?? { workspace, agent, is: 'untouched' };
      doors.set(keyOf(door), door);
      return door;
    };
    const mayHide = (workspace: string) => {
      hiddenBefore.set(workspace, world.calls.length);
      for (const door of doors.values()) if (door.workspace === workspace && door.is === 'open') door.is = 'unknown';
    };
    const hiding = new Set<string>();

    return {
      onFact(fact) {
        if (fact.type === 'host.ended') doors.clear();
        if (fact.type === 'action' && fact.action.do === 'openPanel') doorOf(fact.action).is = 'open';
        if (fact.type === 'action' && fact.action.do === 'closePanel') doorOf(fact.action).is = 'closedByPerson';
        const call = fact.type === 'work.began' && world.calls[callNumberOf(fact.work.request)];
        if (call && doorOf(call).is !== 'closedByPerson' && call.number >= (hiddenBefore.get(call.workspace) ?? 0))
          doorOf(call).is = 'open';
      },
      afterStep() {
        for (const call of world.agents.pending.keys()) {
          if (call.tool === 'hide' || call.tool === 'close') hiding.add(call.workspace);
          if (doorOf(call).is === 'untouched') doorOf(call).is = 'unknown';
        }
        for (const workspace of hiding) mayHide(workspace);
        for (const [key, door] of doors) if (isForgotten(world, door)) doors.delete(key);
        if (!world.isAtRest) return;
        if (world.now > world.linksDisturbedUntil) hiding.clear();
        for (const { workspace, agent, is } of doors.values()) {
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

/** Whether a visible viewer is connected, or nothing while one that has vanished may not have been missed yet. */
function isWatched({ people, now, timings, mailLateAt }: World, workspace: string): boolean | undefined {
  let watched: boolean | undefined = false;
  for (const viewer of people.viewers.values()) {
    if (viewer.workspace !== workspace || !viewer.visible) continue;
    if (viewer.vanishedAt === undefined) return true;
    if (now < Math.max(viewer.vanishedAt, mailLateAt) + timings.viewerMs) watched = undefined;
  }
  return watched;
}

export const panelFollowsFocus: Invariant = {
  name: 'Rule 5: the panel that is shown is the open one of the focused, waking session',
  watch(world) {
    const focused = new Map<string, string | null>();
    const asleep = new Map<string, Omit<Door, 'is'>>();
    return {
      onFact(fact) {
        if (fact.type === 'host.ended') for (const notes of [focused, asleep]) notes.clear();
        if (fact.type !== 'action') return;
        const { action } = fact;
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
