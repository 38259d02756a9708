import { isDeepStrictEqual } from 'node:util';
import { Replay, stateOf } from '../../machines/replay.ts';
import { messageOf } from '../../protocol/errors.ts';
import { MARK } from '../world/facts.ts';
import { must, type Invariant } from './invariant.ts';

export const settles: Invariant = {
  name: 'Once faults stop, every call is answered and nothing is left',
  watch: (world) => ({
    onFact(fact) {
      if (fact.type === 'host.reported')
        must(fact.what.includes('journal'), () => `${fact.what}: ${messageOf(fact.error)}`);
    },
    onSettled() {
      must(world.agents.pending.size === 0, () => `${world.agents.pending.size} calls have no answer`);
      must(world.browsers.length === 0, () => `${world.browsers.map(({ id }) => id).join(', ')} never went`);
      const tabs = [...(world.host?.supervisor?.runtime.system.states() ?? [])].filter(([actor]) =>
        actor.startsWith('tab.'),
      );
      must(tabs.length === 0, () => `${tabs.length} tab actors outlived their browser`);
    },
    onEnd() {
      must(!world.host, () => 'the host stays, with no client and no browser');
      must(world.clock.nextDeadline === Infinity, () => 'a timer keeps coming back');
      must(world.bus.subscriptions.size === 0, () => `${world.bus.subscriptions.size} subscriptions are left`);
    },
  }),
};

export const journalIsTheTruth: Invariant = {
  name: 'The journal replays to the live states, and holds no page data',
  watch: (world) => ({
    onSettled() {
      for (const [actor, lines] of world.disk.histories)
        must(!lines.some((line) => line.includes(MARK)), () => `the history of ${actor} holds page data`);
      if (!world.facts.some((fact) => fact.type === 'action' && fact.action.do === 'auditJournal')) return;

      for (const [actor, live] of world.host?.supervisor?.runtime.system.states() ?? []) {
        const replay = new Replay();
        for (const line of world.disk.histories.get(actor) ?? []) replay.addLine(line);
        const replayed = replay.states()[actor];
        must(replayed && !replayed.incomplete, () => `the history of ${actor} has a gap that was never mended`);
        must(
          isDeepStrictEqual(stateOf(replayed), stateOf(live)),
          () => `${actor} replays to ${JSON.stringify(stateOf(replayed))}`,
        );
      }
    },
  }),
};
