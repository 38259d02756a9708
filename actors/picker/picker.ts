import { Deadline } from '../../protocol/deadline.ts';
import { pickerDelays, type PickEnding } from '../../machines/picker.ts';
import { onAbort } from '../../protocol/abort.ts';
import { PortholeError } from '../../protocol/errors.ts';
import type { Block } from '../../protocol/result.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Self, View } from '../runtime/system.ts';
import type { Desk } from '../tab/jobs.ts';

const cancelled = (why: string) =>
  new PortholeError('PICK_CANCELLED', `${why}. Ask the person what they meant, or call browser_pick_element again.`);

export function spawnPicker(runtime: Runtime, workspace: string, desk: Desk): View<'picker'> {
  const reasons: Record<Exclude<PickEnding, 'clicked'>, string> = {
    escaped: 'The person pressed Escape',
    abandoned: 'The pick could not go on',
    tabGone: 'The tab went before the person clicked',
    timedOut: `Nobody clicked within ${runtime.timings.pickMs / 1000} s`,
  };
  let picking = new AbortController();
  let picked: Block[] = [];

  const effects: Effects<'picker'> = {
    delays: pickerDelays(runtime.timings),
    actions: {
      startPicking({ context: { call } }) {
        const pick = desk.picks.payload(call);
        const abandon = () => self.send({ type: 'pick.abandoned', call });
        // If its tab closed, that news is in the post, and is the better reason.
        const abandonUnlessExplained = () => runtime.events.flush().then(abandon);
        if (!pick) return abandon();
        const { signal } = (picking = new AbortController());
        onAbort(pick.signal, abandon);
        pick.page.pick({ deadline: new Deadline(runtime.clock, signal), files: pick.files }).then((description) => {
          if (signal.aborted) return;
          picked = description ?? [];
          self.send(description ? { type: 'pick.clicked', call } : { type: 'pick.escaped' });
        }, abandonUnlessExplained);
      },
      stopPicking: () => picking.abort(cancelled('The pick has ended')),
      answer({ context: { call } }, { ending }) {
        if (ending === 'clicked') desk.picks.resolve(call, picked.splice(0));
        else desk.picks.reject(call, cancelled(reasons[ending]));
      },
      refuse(_, { call }) {
        const busy = 'The person is already picking for another call. Wait for that to end, then call again.';
        desk.picks.reject(call, new PortholeError('PICK_CANCELLED', busy));
      },
    },
  };
  const self: Self<'picker'> = runtime.system.spawn('picker', workspace, effects, undefined);
  return self;
}
