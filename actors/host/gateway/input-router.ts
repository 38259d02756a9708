import type { PageInput } from '../../../protocol/viewer.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Touches are throttled, as each is journaled, and the journal must not show the count or rhythm of a password's keys. */
const TOUCHES_PER_HOLD = 5;

const MODIFIER = /^(Alt|AltGraph|Control|Meta|Shift)$/;

/** Whether input takes the tab from the agent. Hovering, the wheel and a lone modifier key do not. */
function isTouch(input: PageInput): boolean {
  if (input.type === 'mouse') return input.action !== 'move' || input.buttons !== 0;
  if (input.type === 'key') return input.action === 'down' && !MODIFIER.test(input.key);
  return input.type !== 'wheel';
}

/** `touch` is input that counts as using the page, and `misdirected` is typing into a tab that the person did not choose. */
type Routing = 'deliver' | 'touch' | 'drop' | 'misdirected';

/** Decides, by the attention chart, whether one viewer's input goes to its page, and tells the charts of it. */
export class InputRouter {
  #throttled: { tab: string; isTouched: boolean; cancel: () => void } | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly viewer: string,
  ) {}

  /** `tab` is the one that the viewer was showing when the input was made, which an agent may have replaced since. */
  route(tab: string, input: PageInput): Routing {
    const { attention, picker, model } = this.workspace;
    const isKey = input.type !== 'mouse' && input.type !== 'wheel';
    if (isKey && !attention.takesKeys(tab)) return isTouch(input) && tab === model.onShow ? 'misdirected' : 'drop';
    if (tab !== model.onShow && tab !== attention.state.context.chosen) return 'drop';
    const isPicking = picker.state.matches('picking') && picker.state.context.tab === tab;
    if (isPicking || !isTouch(input)) return 'deliver';
    this.touch(tab);
    return 'touch';
  }

  /** Reports the first touch at once, and then one for each interval in which there were more. */
  touch(tab: string): void {
    const { attention, runtime } = this.workspace;
    const isStillUsing = () => attention.takesKeys(tab) && attention.state.matches({ person: 'using' });
    if (this.#throttled?.tab === tab && isStillUsing()) return void (this.#throttled.isTouched = true);
    this.stop();
    handlePersonCommand(this.workspace, { type: 'tab.touch', viewer: this.viewer, tab });
    const cancel = runtime.clock.after(runtime.timings.touchMs / TOUCHES_PER_HOLD, () => {
      const isTouched = this.#throttled?.isTouched;
      this.#throttled = undefined;
      if (isTouched && isStillUsing()) this.touch(tab);
    });
    this.#throttled = { tab, isTouched: false, cancel };
  }

  stop(): void {
    this.#throttled?.cancel();
    this.#throttled = undefined;
  }
}
