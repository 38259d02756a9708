import { textOf } from '../../protocol/result.ts';
import { PICKED, type Work } from '../fakes/page.ts';
import { named } from './calls.ts';
import { whileCalm } from './calm.ts';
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
          ['escape', 'cancel', 'disconnect', 'loseLink', 'takeControl', 'beginNote'].includes(fact.action.do) &&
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
          if (code || textOf(answer).includes('has written you a note')) return;
          must(
            clicks.get(workspace) && textOf(answer).includes(PICKED),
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

export const notesArrive = whileCalm('Rule 6: a note reaches its own session, once, in its next reply', (world) => {
  let notes: {
    workspace: string;
    agent: string;
    words: string;
    firstCall: number;
    isOwed: boolean;
    hasArrived: boolean;
  }[] = [];
  return {
    onFact(fact) {
      if (fact.type === 'note.sent')
        notes.push({ ...fact, firstCall: world.calls.length, isOwed: true, hasArrived: false });
      // A reply that was on its way is lost with a call that is given up.
      if (fact.type === 'action' && ['cancel', 'disconnect', 'loseLink'].includes(fact.action.do))
        notes = notes.map((note) => ({ ...note, isOwed: false }));
      if (fact.type !== 'call.answered' || !fact.call.answer) return;
      const { call } = fact;
      for (const note of notes) {
        const isOwn = call.workspace === note.workspace && call.agent === note.agent;
        const isHere = textOf(fact.call.answer).includes(note.words);
        must(!isHere || (isOwn && !note.hasArrived), () => `${named(call)} has a note that it should not`);
        note.hasArrived ||= isHere;
        const isDue = isOwn && note.isOwed && world.calls.indexOf(call) >= note.firstCall;
        must(!isDue || note.hasArrived, () => `${named(call)} lacks the note that waits for it`);
      }
    },
  };
});
