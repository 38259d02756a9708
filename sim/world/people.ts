import { InputRouter } from '../../actors/host/gateway/input-router.ts';
import type { Workspace } from '../../actors/workspace/workspace.ts';
import { handlePersonCommand, sendNote } from '../../actors/workspace/person-commands.ts';
import { ignore } from '../../protocol/abort.ts';
import type { PersonCommand } from '../../protocol/person.ts';
import { idOf } from '../../protocol/config/ids.ts';
import type { FakePage } from '../fakes/page.ts';
import type { PersonAction } from './actions.ts';
import { MARK } from './facts.ts';
import type { World } from './world.ts';

interface Viewer {
  workspace: string;
  name: string;
  visible: boolean;
  /** When the viewer disconnected without notice. The host finds out by a heartbeat timeout. */
  vanishedAt?: number;
  stopHeartbeat: () => void;
}

const COMMANDS = {
  openPanel: 'panel.open',
  closePanel: 'panel.close',
  sleep: 'session.sleep',
  wake: 'session.wake',
} as const;

/** The people at their panels. They act through the same commands as a real viewer or host app. */
export class People {
  /** The viewers that are, or may still seem to be, connected to the current host. */
  readonly viewers = new Map<string, Viewer>();
  #notes = 0;

  constructor(private readonly world: World) {}

  /** Returns whether there was anything to act on. */
  perform(action: PersonAction): boolean {
    const workspace = this.world.workspace(action.workspace);
    if (!workspace || ('agent' in action && action.agent !== null && !workspace.sessions.has(idOf('s', action.agent))))
      return false;
    const send = (command: PersonCommand) => {
      handlePersonCommand(workspace, command);
      return true;
    };

    switch (action.do) {
      case 'focus':
        return send({ type: 'session.focus', session: action.agent === null ? null : idOf('s', action.agent) });
      case 'openPanel':
      case 'closePanel':
      case 'sleep':
      case 'wake':
        return send({ type: COMMANDS[action.do], session: idOf('s', action.agent) });
      case 'watch':
        this.#watch(action, send);
        return true;
      case 'leave':
      case 'vanish':
        return this.#go(action, action.do === 'leave' ? send : undefined);
      case 'touch':
      case 'takeControl':
      case 'type':
        return this.#use(workspace, action);
      case 'showRequest': {
        const [oldest] = workspace.attention.queued;
        return (
          oldest !== undefined && !workspace.attention.active && send({ type: 'request.show', request: oldest.request })
        );
      }
      case 'keepControl':
        return send({ type: 'control.keep' });
      case 'dismissLapse':
        return send({ type: 'control.dismissLapse' });
      case 'showTab':
        return this.#show(action, send);
      case 'permit': {
        const question = workspace.questions.all.find(({ run }) => !run);
        if (!question) return false;
        const { answer } = action;
        if (answer === 'always') this.world.tasks.trusting.add(action.workspace);
        const [agent = ''] = workspace.sessions.get(question.session)?.name.split(' in ') ?? [];
        this.world.note({ type: 'call.permitted', workspace: action.workspace, agent, answer });
        return send({ type: 'question.answer', question: question.id, answer });
      }
      case 'handBack':
        return send({ type: 'control.handBack' });
      case 'escape':
        return send({ type: 'pick.escape' });
      case 'clickElement':
      case 'escapeInPage':
        for (const page of this.world.browserOf(action.workspace)?.pages ?? [])
          page.endPick(action.do === 'clickElement');
        return true;
      case 'beginNote': {
        const page = this.world.pageOf(action.workspace, workspace.model.onShow);
        return (
          page !== undefined &&
          this.#use(workspace, { ...action, do: 'touch' }, page) &&
          send({ type: 'note.begin', viewer: idOf('s', action.viewer), tab: page.id })
        );
      }
      case 'sendNote':
        return this.#sendNote(workspace, action);
      case 'cancelNote':
        return send({ type: 'note.cancel' });
      case 'clearTimeline':
        workspace.clearTimeline();
        return true;
      case 'askToKeepSignIns':
        return send({ type: 'keepSignedIn.ask', keep: action.keep });
      case 'answerWarning':
        return send({ type: 'keepSignedIn.answer', confirmed: action.confirmed });
    }
  }

  /** Called when the host has ended. */
  forgetAll(): void {
    for (const viewer of this.viewers.values()) viewer.stopHeartbeat();
    this.viewers.clear();
  }

  #show({ workspace, tab }: { workspace: string; tab?: number }, send: (command: PersonCommand) => boolean): boolean {
    const page = this.world.tabOf({ workspace, tab });
    if (page) this.world.note({ type: 'page.chosen', workspace, page });
    return send({ type: 'tab.show', tab: page?.id ?? 'none' });
  }

  #sendNote(workspace: Workspace, { agent }: { agent: string }): boolean {
    if (!workspace.picker.state.matches('marking')) return false;
    const words = `${MARK} note ${(this.#notes += 1)}.`;
    const sent = () => this.world.note({ type: 'note.sent', workspace: workspace.name, agent, words });
    sendNote(workspace, idOf('s', agent), words).then(sent, ignore);
    return true;
  }

  #use(
    workspace: Workspace,
    action: Extract<PersonAction, { do: 'touch' | 'takeControl' | 'type' }>,
    at?: FakePage,
  ): boolean {
    const { world } = this;
    const { onShow, tabs } = workspace.model;
    const isAtShown = action.do === 'type' && action.tab === undefined;
    const page = at ?? (isAtShown ? world.pageOf(action.workspace, onShow) : world.tabOf(action));
    const known = this.viewers.get(keyOf(action));
    if (!known?.visible || known.vanishedAt !== undefined || !page || !tabs.some(({ id }) => id === page.id))
      return false;
    const viewer = idOf('s', known.name);
    const use = { workspace: action.workspace, viewer: known.name, page };
    if (action.do === 'type') {
      const router = new InputRouter(workspace, viewer);
      const routing = router.route(page.id, { type: 'text', text: 'k' });
      router.stop();
      const isDelivered = routing === 'touch' || routing === 'deliver';
      world.note({ type: 'key.typed', ...use, isDelivered });
      if (routing === 'touch') world.note({ type: 'page.used', ...use });
      return true;
    }
    if (action.do === 'touch') page.caret = action.inField ?? false;
    world.note({ type: action.do === 'touch' ? 'page.used' : 'page.taken', ...use });
    handlePersonCommand(workspace, {
      type: action.do === 'touch' ? 'tab.touch' : 'control.take',
      viewer,
      tab: page.id,
    });
    return true;
  }

  #watch(
    { visible = true, inApp = false, ...place }: Extract<PersonAction, { do: 'watch' }>,
    send: (command: PersonCommand) => void,
  ): void {
    const { clock, timings } = this.world;
    this.viewers.get(keyOf(place))?.stopHeartbeat();
    const viewer: Viewer = { workspace: place.workspace, name: place.viewer, visible, stopHeartbeat: () => undefined };
    const beat = () => {
      this.world.note({ type: 'viewer.reported', workspace: viewer.workspace, viewer: viewer.name, visible, inApp });
      send({ type: 'viewer.report', viewer: idOf('s', viewer.name), visible, isInApp: inApp });
      viewer.stopHeartbeat = clock.after(Math.ceil(timings.viewerMs / 2), beat);
    };
    this.viewers.set(keyOf(place), viewer);
    beat();
  }

  #go(place: Place, send: ((command: PersonCommand) => void) | undefined): boolean {
    const viewer = this.viewers.get(keyOf(place));
    if (!viewer) return false;
    viewer.stopHeartbeat();
    viewer.vanishedAt ??= this.world.now;
    send?.({ type: 'viewer.leave', viewer: idOf('s', viewer.name) });
    if (send) this.viewers.delete(keyOf(place));
    return true;
  }
}

interface Place {
  workspace: string;
  viewer: string;
}

const keyOf = ({ workspace, viewer }: Place) => `${workspace}/${viewer}`;
