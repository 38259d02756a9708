import { Deadline } from '../../protocol/deadline.ts';
import { pickerDelays, type PickEnding } from '../../machines/picker.ts';
import { onAbort } from '../../protocol/abort.ts';
import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import type { Mark, Page } from '../adapters/page/driver.ts';
import { PendingReplies } from '../runtime/pending-replies.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, Self, View } from '../runtime/system.ts';
import type { Notes } from './notes.ts';

export const pickCancelled = (why: string) =>
  new PortholeError('PICK_CANCELLED', `${why}. Ask the person what they meant, or call browser_pick_element again.`);

export interface PickRequest {
  page: Page;
  session: string;
  deadline: Deadline;
}

export interface Picker extends View<'picker'> {
  /** Starts a pick whose turn has come. Resolves to what the person clicks, or to undefined if they start a note instead. */
  pick(call: string, request: PickRequest): Promise<Mark | undefined>;
  /** The last pick that an agent got in this browser. */
  readonly lastPick: { call: string; session: string; mark: Mark } | undefined;
  /** Synchronous, as the person's next click must already mark. */
  beginNote(begun: { viewer: string; tab: string; withPick?: boolean }): void;
  /** Stops the marking, and keeps the draft. With `viewer`, only if that viewer began it. */
  endNote(viewer?: string): void;
  /** Call when the browser has gone, as its secrets can no longer be masked in what was marked. */
  forgetMarks(): void;
}

interface PickerOptions {
  workspace: string;
  /** The project's folder. */
  root: string;
  notes: Notes;
  pageOf: (tab: string) => Page | undefined;
}

export function spawnPicker(runtime: Runtime, { workspace, root, notes, pageOf }: PickerOptions): Picker {
  const picks = new PendingReplies<PickRequest, Mark | undefined>(runtime.events);
  const reasons: Record<Exclude<PickEnding, 'clicked' | 'noting'>, string> = {
    escaped: 'The person pressed Escape',
    abandoned: 'The pick could not go on',
    tabGone: 'The tab went before the person clicked',
    timedOut: `Nobody clicked within ${runtime.timings.pickMs / 1000} s`,
  };
  let pointing: Deadline | undefined;
  let lastPick: Picker['lastPick'];
  let writer: string | undefined;
  const stopPointing = () => pointing?.abort(pickCancelled('The pick has ended'));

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
        const deadline = (pointing = new Deadline(runtime.clock));
        onAbort(pick.deadline.signal, abandon);
        pick.page.pick({ deadline, root }).then((mark) => {
          if (deadline.signal.aborted) return;
          if (mark) lastPick = { call, session: pick.session, mark };
          self.send(mark ? { type: 'pick.clicked', call } : { type: 'pick.escaped' });
        }, abandonUnlessExplained);
      },
      stopPicking: stopPointing,
      answer({ context: { call } }, { ending }) {
        if (ending === 'clicked' || ending === 'noting')
          picks.resolve(call, ending === 'clicked' ? lastPick?.mark : undefined);
        else picks.reject(call, pickCancelled(reasons[ending]));
      },
      startMarking({ context: { tab } }) {
        const deadline = (pointing = new Deadline(runtime.clock));
        pageOf(tab)?.mark({
          deadline,
          root,
          marked: () => notes.markedRefs,
          onChosen: (...chosen) => notes.toggle(...chosen),
        });
      },
      stopMarking: stopPointing,
    },
  };
  const self: Self<'picker'> = runtime.system.spawn('picker', workspace, effects, undefined);
  return {
    watch: self.watch,
    get state() {
      return self.state;
    },
    get lastPick() {
      return lastPick;
    },
    pick(call, request) {
      const picked = picks.wait(call, request, request.deadline.signal);
      runtime.events.send('picker', workspace, { type: 'pick.requested', call, tab: request.page.id });
      return picked;
    },
    beginNote({ viewer, tab, withPick }) {
      if (self.state.matches('marking')) return;
      const asking = self.state.matches('picking') ? picks.payload(self.state.context.call) : undefined;
      const added = withPick ? lastPick : undefined;
      writer = viewer;
      notes.open({ asker: (asking ?? added)?.session, mark: added?.mark });
      self.send({ type: 'note.began', tab });
    },
    endNote(viewer = writer) {
      if (viewer === writer && self.state.matches('marking')) self.send({ type: 'note.ended' });
    },
    forgetMarks() {
      lastPick = undefined;
      notes.discard();
    },
  };
}
