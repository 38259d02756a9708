import { isDeepStrictEqual } from 'node:util';
import { parseRecord, Replay, stateOf } from '../../machines/replay.ts';
import { messageOf } from '../../protocol/errors.ts';
import { MARK } from '../world/facts.ts';
import type { World } from '../world/world.ts';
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

const livingActors = ({ host }: World) => [...(host?.supervisor?.runtime.system.states() ?? [])];
const historyOf = ({ host }: World, actor: string) => host?.broker.memory.disk.histories.get(actor) ?? [];

export const journalIsWhole: Invariant = {
  name: 'The journal has every living actor, and holds no page data',
  watch: (world) => ({
    onSettled() {
      for (const [actor, lines] of [...world.disk.histories, ...(world.host?.broker.memory.disk.histories ?? [])])
        must(!lines.some((line) => line.includes(MARK)), () => `the history of ${actor} holds page data`);
      // A host with nothing to do cannot know that its bus has gone silent.
      if (world.host?.broker.isStalled) return;
      for (const [actor] of livingActors(world)) {
        const last = historyOf(world, actor).findLast((line) => !line.includes('"type":"event"'));
        must(last && parseRecord(last).type !== 'gap', () => `the history of ${actor} has a gap that was never mended`);
      }
    },
  }),
};

export const journalReplays: Invariant = {
  name: 'The journal replays to the live states',
  watch: (world) => ({
    onSettled() {
      const isAudited = world.facts.some((fact) => fact.type === 'action' && fact.action.do === 'auditJournal');
      for (const [actor, live] of isAudited && !world.host?.broker.isStalled ? livingActors(world) : []) {
        const replay = new Replay();
        for (const line of historyOf(world, actor)) replay.addLine(line);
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
