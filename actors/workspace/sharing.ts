import { lineageOf, type WorkspaceModel } from '../../machines/projections/workspace-model.ts';
import type { EventOf } from '../../protocol/events.ts';
import type { Page } from '../adapters/page/driver.ts';
import { Attention } from '../control/attention.ts';
import { isTaken, spawnControl } from '../control/control.ts';
import { Handoffs } from '../control/handoffs.ts';
import { spawnPresence } from '../panel/presence.ts';
import type { Notes } from '../picker/notes.ts';
import { spawnPicker, type Picker } from '../picker/picker.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { View } from '../runtime/system.ts';

interface SharingOptions {
  workspace: string;
  /** The workspace's name, which by default is its project's folder. */
  root: string;
  notes: Notes;
  model: () => WorkspaceModel;
  record: (event: EventOf<'workspace'>) => void;
  pageOf: (tab: string) => Page | undefined;
}

/** The actors through which the person and the agents share a workspace's browser. */
interface Sharing {
  presence: View<'stage'>;
  attention: Attention;
  control: View<'control'>;
  handoffs: Handoffs;
  picker: Picker;
  /** Passes on what the workspace's model has just learnt of its tabs. */
  onTabEvent(event: EventOf<'workspace'>, before: WorkspaceModel): void;
}

export function spawnSharing(runtime: Runtime, options: SharingOptions): Sharing {
  const { workspace, model, record, pageOf } = options;
  const { events } = runtime;
  const show = (tab: string) => (model().onShow === tab ? undefined : record({ type: 'tab.shown', tab }));
  const attention = new Attention(runtime, workspace, {
    show,
    focusSession(session) {
      events.send('stage', workspace, { type: 'session.focused', session });
      const tab = model().sessions[session]?.tab;
      if (tab) show(tab);
    },
    // The caret in a note counts as one in the page that the note is about.
    hasCaret: (tab) =>
      picker.state.matches('marking') && picker.state.context.tab === tab
        ? Promise.resolve(true)
        : pageOf(tab)?.hasCaret(),
  });
  const control = spawnControl(runtime, workspace, attention);
  const presence = spawnPresence(runtime, workspace, (viewer) => {
    attention.send({ type: 'viewer.left', viewer });
    picker.endNote(viewer);
    events.send('control', workspace, { type: 'viewer.disconnected', viewer });
  });
  const endedUpFrom = (tab: string) => {
    const shownAndOpeners = lineageOf(model(), model().onShow);
    return (shownAndOpeners.includes(tab) ? shownAndOpeners[0] : undefined) ?? tab;
  };
  const handoffs = new Handoffs(runtime, { workspace, attention, endedUpFrom });

  function onTabEvent(event: EventOf<'workspace'>, before: WorkspaceModel): void {
    if (event.type === 'tab.opened' && event.opener) attention.send({ ...event, opener: event.opener });
    if (event.type === 'tab.closed') {
      // A sign-in often ends by closing its own pop-up, so a request that the person has taken up stands until they hand back.
      handoffs.cancelWhere(
        (request) => request.tab === event.tab && !(request === attention.active && isTaken(control)),
      );
      attention.send({ ...event, opener: lineageOf(before, event.tab)[1] ?? null });
    }
    if (event.type === 'browser.gone') {
      handoffs.cancelWhere(() => true);
      attention.send(event);
      events.send('control', workspace, event);
    }
  }

  const picker: Picker = spawnPicker(runtime, options);
  return { presence, attention, control, handoffs, picker, onTabEvent };
}
