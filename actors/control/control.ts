import { controlDelays, type HandoffEnding } from '../../machines/control.ts';
import { PendingReplies } from '../runtime/pending-replies.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, View } from '../runtime/system.ts';

export interface HandoffRequest {
  session: string;
  tab: string;
  prompt: string | undefined;
}

export interface Control extends View<'control'> {
  /** Asks the person to take over, and waits until they hand back or `signal` aborts. */
  handOff(call: string, request: HandoffRequest, signal: AbortSignal): Promise<HandoffEnding>;
  requestOf(call: string): HandoffRequest | undefined;
}

export function spawnControl(runtime: Runtime, workspace: string): Control {
  const { events } = runtime;
  const handoffs = new PendingReplies<HandoffRequest, HandoffEnding>(events);
  const effects: Effects<'control'> = {
    delays: controlDelays(runtime.timings),
    actions: {
      holdTab: (_, { tab }) => events.send('tab', tab, { type: 'control.held' }),
      releaseTabs({ context }) {
        for (const tab of context.tabs) events.send('tab', tab, { type: 'control.released' });
      },
      answer({ context }, { ending }) {
        for (const call of context.waiting) handoffs.resolve(call, ending);
      },
    },
  };
  return Object.assign(runtime.system.spawn('control', workspace, effects, undefined), {
    handOff(call: string, request: HandoffRequest, signal: AbortSignal) {
      const ended = handoffs.wait(call, request, signal);
      events.send('control', workspace, { type: 'handoff.requested', call, tab: request.tab });
      return ended.finally(() => events.send('control', workspace, { type: 'handoff.unattended', call }));
    },
    requestOf: (call: string) => handoffs.payload(call),
  });
}
