// Rule 9, as the agents see it.
import type { Turn } from '../../protocol/events.ts';
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import { textOf } from '../../protocol/result.ts';
import { pageTools } from '../../protocol/tools/page-tools.ts';
import { keyOf } from '../world/agents.ts';
import { callNumberOf, type CallRecord } from '../world/facts.ts';
import type { FakeBrowser } from '../fakes/browser.ts';
import type { Work } from '../fakes/page.ts';
import { must, type Invariant } from './invariant.ts';

/** How long a shim may take to time out on a silent host. */
const SILENCE_MS = 15_000;
const RUN_ON_A_PAGE = [
  'navigate',
  'new_tab',
  'snapshot',
  'click',
  'evaluate',
  'wait_for',
  'dialog',
  'network',
  'batch',
];
const OPEN_A_PAGE = ['new_tab', 'activate_tab', 'open', 'run'];

export const turnOf = ({ request }: Work): Turn => (request.tool === 'pick' ? 'free' : pageTools[request.tool].turn);
export const named = ({ number, tool }: CallRecord): string => `call ${number} (${tool})`;

export const answeredOnce: Invariant = {
  name: 'Rule 9: every call is answered once and truthfully, and no action is repeated',
  watch: (world) => ({
    onFact(fact) {
      if (fact.type === 'work.began') {
        const call = world.calls[callNumberOf(fact.work.request)];
        const repeats = call?.works.filter(({ request }) => request.tool === fact.work.request.tool).length ?? 0;
        must(repeats <= 1, () => `${call ? named(call) : ''} ran twice`);
      }
      if (fact.type !== 'call.answered') return;
      const { call } = fact;
      const said = call.answer ? textOf(call.answer) : '';
      must(call.code !== 'INTERNAL_ERROR', () => `${named(call)} failed with ${said}`);
      const finished = call.works.length > 0 && call.works.every(({ outcome }) => outcome === 'done');
      must(
        call.code || finished || !RUN_ON_A_PAGE.includes(call.tool),
        () => `${named(call)} reports a success that did not happen`,
      );
      const cutOff = ['HOST_UNAVAILABLE', 'BROWSER_RESTARTED', 'TIMEOUT'].includes(call.code ?? '');
      const acted = call.tool === 'click' && call.works.length > 0;
      must(
        !cutOff || !acted || said.includes('may have happened'),
        () => `${named(call)} does not say that it may have happened`,
      );
    },
    afterStep() {
      const [oldest] = world.agents.pending.keys();
      const limitMs = (oldest?.tool === 'batch' ? 2 : 1) * world.longestCallMs + 2 * SILENCE_MS;
      if (oldest)
        must(
          world.now - oldest.sentAt <= limitMs,
          () => `${named(oldest)} has had no answer for ${world.now - oldest.sentAt} ms`,
        );
    },
  }),
};

export const takesTurns: Invariant = {
  name: 'Calls on one tab run in order, and never into a dialog or a crash',
  watch(world) {
    const latest = new Map<string, number>();
    return {
      onFact(fact) {
        if (fact.type !== 'work.began' || turnOf(fact.work) === 'free') return;
        const { request, page } = fact.work;
        must(
          !fact.beside.some((other) => turnOf(other) === 'exclusive'),
          () => `${request.tool} began while another call held ${page.id}`,
        );
        must(!fact.dialog, () => `${request.tool} began under a dialog`);
        must(!fact.crashed || request.tool === 'navigate', () => `${request.tool} began on a crashed tab`);

        const call = world.calls[callNumberOf(request)];
        // A call that asks for a permission goes to the back of the queue.
        if (!call || call.tool === 'batch' || page.browser.isOwn || world.now <= world.rpcDisturbedUntil) return;
        const key = `${keyOf(call)}/${page.id}`;
        must(call.number > (latest.get(key) ?? -1), () => `${named(call)} ran after a later call of the same agent`);
        latest.set(key, call.number);
      },
    };
  },
};

interface Memory {
  /** The browser in which the session last knew it had a page. */
  browser?: FakeBrowser;
  /** Whether the session has continued in another browser without a notice yet. */
  owed: boolean;
  notifiedSince: boolean;
  notified: number;
}

export const notifiedOnce: Invariant = {
  name: 'Rule 9: a session is told once of a fresh browser, and never works on a blank page in place of a lost one',
  watch(world) {
    const memories = new Map<string, Memory>();
    const lastBrowser = new Map<string, FakeBrowser>();
    let losses = 0;
    const memoryOf = (call: { workspace: string; agent: string }) => {
      const memory = memories.get(keyOf(call)) ?? { owed: false, notifiedSince: false, notified: 0 };
      memories.set(keyOf(call), memory);
      return memory;
    };

    function answered(call: CallRecord): void {
      const memory = memoryOf(call);
      const notified = call.answer?.content.some(
        (block) => block.type === 'text' && block.text.includes('fresh browser'),
      );
      must(
        !notified || (memory.notified += 1) <= losses,
        () => `${call.agent} was told of a fresh browser ${memory.notified} times, after ${losses} losses`,
      );
      // The notice may have been in a result that never reached the agent.
      if (notified || call.abandoned || call.code === 'HOST_UNAVAILABLE')
        Object.assign(memory, { owed: false, notifiedSince: true });
      const browser = call.code ? undefined : call.works[0]?.page.browser;
      if (!browser || browser.launchedAt < (lastBrowser.get(keyOf(call))?.launchedAt ?? 0)) return;
      if ((lastBrowser.get(keyOf(call)) ?? browser) !== browser) memory.owed = !memory.notifiedSince;
      if (browser.isAlive) memory.notifiedSince = false;
      lastBrowser.set(keyOf(call), browser);
      if (!call.tab && browser.isAlive) memory.browser = browser;
    }

    return {
      onFact(fact) {
        if (fact.type === 'browser.destroyed' || fact.type === 'host.ended') losses += 1;
        // The person's own pages outlive Porthole's hold on them.
        if (fact.type === 'call.answered' && fact.call.workspace !== OWN_BROWSER) answered(fact.call);
        if (fact.type === 'action' && fact.action.do === 'disconnect') {
          for (const notes of [memories, lastBrowser]) notes.delete(keyOf(fact.action));
        }
        const call = fact.type === 'work.began' && world.calls[callNumberOf(fact.work.request)];
        if (!call || call.tab) return;
        const memory = memoryOf(call);
        if (fact.work.request.tool === 'navigate') memory.browser = undefined;
        const { browser } = fact.work.page;
        must((memory.browser ?? browser) === browser, () => `${named(call)} ran on a blank page of ${browser.id}`);
      },
      afterStep() {
        const disturbed = world.now <= world.rpcDisturbedUntil;
        for (const call of world.agents.pending.keys())
          if (OPEN_A_PAGE.includes(call.tool)) memoryOf(call).browser = undefined;
        for (const [key, memory] of memories) {
          if (disturbed) Object.assign(memory, { browser: undefined, owed: false, notifiedSince: true });
          must(
            !memory.owed || world.agents.pending.size > 0,
            () => `${key} works in a fresh browser, and was never told`,
          );
        }
      },
    };
  },
};
