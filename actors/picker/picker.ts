import { Deadline } from '../../protocol/deadline.ts';
import { pickerDelays, type PickEnding } from '../../machines/picker.ts';
import { onAbort } from '../../protocol/abort.ts';
import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { Block } from '../../protocol/result.ts';
import type { CallContext, Page } from '../adapters/page/driver.ts';
import { PendingReplies } from '../runtime/pending-replies.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, Self, View } from '../runtime/system.ts';

export const pickCancelled = (why: string) =>
  new PortholeError('PICK_CANCELLED', `${why}. Ask the person what they meant, or call browser_pick_element again.`);

export interface PickRequest extends Pick<CallContext, 'deadline' | 'files'> {
  page: Page;
}

export interface Picker extends View<'picker'> {
  /** Starts a pick whose turn has come, and resolves to the description of what the person clicks. */
  pick(call: string, request: PickRequest): Promise<Block[]>;
}

export function spawnPicker(runtime: Runtime, workspace: string): Picker {
  const picks = new PendingReplies<PickRequest, Block[]>(runtime.events);
  const reasons: Record<Exclude<PickEnding, 'clicked'>, string> = {
    escaped: 'The person pressed Escape',
    abandoned: 'The pick could not go on',
    tabGone: 'The tab went before the person clicked',
    timedOut: `Nobody clicked within ${runtime.timings.pickMs / 1000} s`,
  };
  let picking: Deadline | undefined;
  let picked: Block[] = [];

  const effects: Effects<'picker'> = {
    delays: pickerDelays(runtime.timings),
    actions: {
      startPicking({ context: { call, tab } }) {
        const pick = picks.payload(call);
        const abandon = () => self.send({ type: 'pick.abandoned', call });
        // The tab's closing is the better reason to report. That event is still in flight, or came before the pick began.
        const abandonUnlessExplained = async (error: unknown) => {
          await runtime.events.flush();
          if (toPortholeError(error).code === 'TAB_NOT_FOUND') self.send({ type: 'tab.closed', tab });
          abandon();
        };
        if (!pick) return abandon();
        const deadline = (picking = new Deadline(runtime.clock));
        onAbort(pick.deadline.signal, abandon);
        pick.page.pick({ deadline, files: pick.files }).then((description) => {
          if (deadline.signal.aborted) return;
          picked = description ?? [];
          self.send(description ? { type: 'pick.clicked', call } : { type: 'pick.escaped' });
        }, abandonUnlessExplained);
      },
      stopPicking: () => picking?.abort(pickCancelled('The pick has ended')),
      answer({ context: { call } }, { ending }) {
        if (ending === 'clicked') picks.resolve(call, picked.splice(0));
        else picks.reject(call, pickCancelled(reasons[ending]));
      },
    },
  };
  const self: Self<'picker'> = runtime.system.spawn('picker', workspace, effects, undefined);
  return Object.assign(self, {
    pick(call: string, request: PickRequest) {
      const picked = picks.wait(call, request, request.deadline.signal);
      runtime.events.send('picker', workspace, { type: 'pick.requested', call, tab: request.page.id });
      return picked;
    },
  });
}
