import { handlePersonCommand } from '../../actors/workspace/person-commands.ts';
import type { PersonCommand } from '../../protocol/person.ts';
import { idOf } from '../../protocol/config/ids.ts';
import type { PersonAction } from './actions.ts';
import type { World } from './world.ts';

export interface Viewer {
  workspace: string;
  name: string;
  visible: boolean;
  /** It has gone without a word. The host finds out by its silence. */
  vanishedAt?: number;
  stopBeating: () => void;
}

const COMMANDS = {
  openPanel: 'panel.open',
  closePanel: 'panel.close',
  sleep: 'session.sleep',
  wake: 'session.wake',
} as const;

/** The people at their panels. They act through the same commands as a real viewer or host app. */
export class People {
  /** Those that are, or may still seem to be, connected to the present host. */
  readonly viewers = new Map<string, Viewer>();

  constructor(private readonly world: World) {}

  /** Gives whether there was anything to act on. */
  perform(action: PersonAction): boolean {
    const workspace = this.world.workspace(action.workspace);
    if (!workspace || ('agent' in action && action.agent !== null && !workspace.sessions.has(idOf('s', action.agent))))
      return false;
    const say = (command: PersonCommand) => {
      handlePersonCommand(workspace, command);
      return true;
    };

    switch (action.do) {
      case 'focus':
        return say({ type: 'session.focus', session: action.agent === null ? null : idOf('s', action.agent) });
      case 'openPanel':
      case 'closePanel':
      case 'sleep':
      case 'wake':
        return say({ type: COMMANDS[action.do], session: idOf('s', action.agent) });
      case 'watch':
        this.#watch(action, action.visible ?? true, say);
        return true;
      case 'leave':
      case 'vanish':
        return this.#go(action, action.do === 'leave' ? say : undefined);
      case 'touch':
      case 'takeControl': {
        const [viewer, tab] = [this.viewers.get(keyOf(action)), this.world.tabOf(action)?.id];
        if (
          !viewer?.visible ||
          viewer.vanishedAt !== undefined ||
          !workspace.model.tabs.some(({ id }) => id === tab) ||
          !tab
        )
          return false;
        return say({ type: action.do === 'touch' ? 'tab.touch' : 'control.take', viewer: idOf('s', viewer.name), tab });
      }
      case 'showTab':
        return say({ type: 'tab.show', tab: this.world.tabOf(action)?.id ?? 'none' });
      case 'handBack':
        return say({ type: 'control.handBack' });
      case 'escape':
        return say({ type: 'pick.escape' });
      case 'clickElement':
      case 'escapeInPage':
        for (const page of this.world.browserOf(action.workspace)?.pages ?? [])
          page.endPick(action.do === 'clickElement');
        return true;
      case 'askToKeepSignIns':
        return say({ type: 'keepSignedIn.ask', keep: action.keep });
      case 'answerWarning':
        return say({ type: 'keepSignedIn.answer', confirmed: action.confirmed });
    }
  }

  /** As when the host has gone. */
  forgetAll(): void {
    for (const viewer of this.viewers.values()) viewer.stopBeating();
    this.viewers.clear();
  }

  #watch(place: Place, visible: boolean, say: (command: PersonCommand) => void): void {
    const { clock, timings } = this.world;
    this.viewers.get(keyOf(place))?.stopBeating();
    const viewer: Viewer = { workspace: place.workspace, name: place.viewer, visible, stopBeating: () => undefined };
    const beat = () => {
      say({ type: 'viewer.report', viewer: idOf('s', viewer.name), visible });
      viewer.stopBeating = clock.after(Math.ceil(timings.viewerMs / 2), beat);
    };
    this.viewers.set(keyOf(place), viewer);
    beat();
  }

  #go(place: Place, say: ((command: PersonCommand) => void) | undefined): boolean {
    const viewer = this.viewers.get(keyOf(place));
    if (!viewer) return false;
    viewer.stopBeating();
    viewer.vanishedAt ??= this.world.now;
    say?.({ type: 'viewer.leave', viewer: idOf('s', viewer.name) });
    if (say) this.viewers.delete(keyOf(place));
    return true;
  }
}

interface Place {
  workspace: string;
  viewer: string;
}

const keyOf = ({ workspace, viewer }: Place) => `${workspace}/${viewer}`;
