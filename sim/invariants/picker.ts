import { textOf } from '../../protocol/result.ts';
import { PICKED, type Work } from '../fakes/page.ts';
import { must, type Invariant } from './invariant.ts';

export const onePick: Invariant = {
  name: 'Rule 6: one pick at a time, and it ends once, for a reason',
  watch(world) {
    const { pickMs } = world.timings;
    const live = new Map<Work, string>();
    /** By workspace: clicks that no answer has used yet. */
    const clicks = new Map<string, number>();
    /** The workspaces in which something has happened that may end a pick. */
    const cause = new Set<string>();
    const callsIn = (workspace: string) =>
      [...world.agents.pending.keys()].filter((call) => call.workspace === workspace && call.tool === 'pick_element');

    return {
      onFact(fact) {
        if (fact.type === 'host.ended') live.clear();
        if (
          fact.type === 'action' &&
          ['escape', 'cancel', 'disconnect', 'loseLink', 'takeControl'].includes(fact.action.do) &&
          'workspace' in fact.action
        ) {
          cause.add(fact.action.workspace ?? '');
        }
        if (fact.type === 'work.began' && fact.work.request.tool === 'pick') {
          const workspace = world.workspaceNames.find((name) => world.browserOf(name) === fact.work.page.browser) ?? '';
          must(![...live.values()].includes(workspace), () => `${workspace} has two picks at once`);
          live.set(fact.work, workspace);
        }
        if (fact.type === 'work.ended' && live.has(fact.work)) {
          const { work } = fact;
          const workspace = live.get(work) ?? '';
          live.delete(work);
          if (work.outcome === 'done') clicks.set(workspace, (clicks.get(workspace) ?? 0) + 1);
          const explained =
            cause.has(workspace) ||
            world.now <= world.rpcDisturbedUntil ||
            !work.page.browser.isAlive ||
            world.now - work.beganAt >= pickMs;
          must(
            work.outcome !== 'stopped' || explained,
            () => `a pick in ${workspace} was stopped after ${world.now - work.beganAt} ms for no reason`,
          );
        }
        if (fact.type === 'call.answered' && fact.call.tool === 'pick_element' && fact.call.answer) {
          const { workspace, code, answer, number } = fact.call;
          must(code !== 'TIMEOUT', () => `pick ${number} was never ended by its picker`);
          if (code) return;
          must(
            clicks.get(workspace) && textOf(answer).startsWith(PICKED),
            () => `pick ${number} was answered with no click of its own`,
          );
          clicks.set(workspace, (clicks.get(workspace) ?? 0) - 1);
        }
      },
      afterStep() {
        if (!world.isAtRest) return;
        cause.clear();
        for (const [{ beganAt }, workspace] of live) {
          must(world.now - beganAt < pickMs, () => `a pick in ${workspace} has run for ${world.now - beganAt} ms`);
          must(
            callsIn(workspace).length > 0 || world.now <= world.rpcDisturbedUntil,
            () => `${workspace} is still picking for a call that has ended`,
          );
        }
      },
    };
  },
};
