// Passes a call's target to the permission check: before the call begins, and again before each press and key.
import { PortholeError } from '../../../../protocol/errors.ts';
import { parsePoint } from '../actions/drag.ts';
import { fieldOf } from '../actions/fields.ts';
import type { ActionTarget, TargetCheck } from '../driver.ts';
import { originOfAddress } from '../frames/origins.ts';
import type { Point } from '../in-page/geometry.ts';
import { reading, withElement } from '../tab/locate.ts';
import type { InputCheck, PageOperation } from '../tab/operation.ts';
import { originOf, targetAtPoint, targetOfElement, targetOfFocus, triggerOfKey, type Trigger } from './find-target.ts';

/** What a call sends to its target. */
interface Input {
  trigger?: Trigger;
  /** The call presses Enter at its end, whatever the element is. */
  submits?: boolean;
  /** The input is text, which a rich text editor takes in its own frame. */
  isText?: boolean;
}

/** The ways in which a tool can name its target. Each method finds the target, and throws if it is not permitted. */
export class TargetChecker {
  constructor(
    private readonly operation: PageOperation,
    private readonly check: TargetCheck,
  ) {}

  /** Returns a ref to use in place of the selector, so that the call can reach only the element that was checked. */
  element(selector: string, input: Input = {}): Promise<string> {
    const { operation } = this;
    return withElement(operation, selector, async (element) => {
      const receiver = input.isText ? await fieldOf(operation, element) : element;
      this.#check(await targetOfElement(operation, receiver, input.trigger), input);
      return operation.tab.browser.refs.show(element);
    });
  }

  /** Checks the element that `args` names and pins it, or checks `otherwise` if they name none. The default is the focus. */
  async selector<Args extends { selector?: string }>(
    args: Args,
    input: Input = {},
    otherwise = () => this.focus(input),
  ): Promise<Args> {
    if (args.selector) return { ...args, selector: await this.element(args.selector, input) };
    await otherwise();
    return args;
  }

  /** For an argument that is either a selector or a point, written as `x,y`. */
  async elementOrPoint(written: string): Promise<string> {
    const point = parsePoint(written);
    if (!point) return this.element(written);
    await this.point(point);
    return written;
  }

  async point(point: Point): Promise<void> {
    this.check(await reading(this.operation, undefined, () => targetAtPoint(this.operation, point)));
  }

  async focus(input: Input = {}): Promise<void> {
    this.#check(await reading(this.operation, undefined, () => targetOfFocus(this.operation, input.trigger)), input);
  }

  /** The main frame's document, which is asked for its origin. */
  async document(): Promise<void> {
    this.check({ origin: await reading(this.operation, undefined, (world) => originOf(this.operation, world)) });
  }

  /** Does not ask the page, so it works on one that is stuck or shows a dialog. The default is the tab's address. */
  address(url = this.operation.tab.frames.main.url): void {
    this.check({ origin: originOfAddress(url) });
  }

  dialog(): void {
    this.address(this.operation.tab.dialogs.open?.url);
  }

  async historyEntry(offset: -1 | 1): Promise<void> {
    const { operation } = this;
    const history = await operation.awaitReply(operation.tab.session.send('Page.getNavigationHistory'));
    this.address(history.entries[history.currentIndex + offset]?.url);
  }

  #check(target: ActionTarget, { submits }: Input): void {
    this.check(submits ? { ...target, also: 'submit' } : target);
  }
}

/** Checks each input again, since a page can move the focus, or put a frame under the pointer, after the first check. */
export function inputCheck(operation: PageOperation, check: TargetCheck): InputCheck {
  let hasSent = false;
  const checkInput = (target: ActionTarget) => {
    try {
      check(target);
    } catch (error) {
      // Asking the person now, and then retrying the call, would repeat the input that has been sent.
      if (!hasSent) throw error;
      const what = target.also ? `${target.also} on ${target.origin}` : `reach ${target.origin}`;
      const problem = `The call was stopped part way, as the rest of it would ${what}, which is not permitted.`;
      throw new PortholeError('BLOCKED_BY_POLICY', `${problem} Look at the page.`, { cause: error });
    }
    hasSent = true;
  };
  return {
    press: async (point) => checkInput(await targetAtPoint(operation, point)),
    async keys(events) {
      const pressed = events.findLast(({ type }) => type !== 'keyUp');
      if (pressed) checkInput(await targetOfFocus(operation, triggerOfKey(pressed.key)));
    },
  };
}
