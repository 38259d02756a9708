// Turns what the person does in a tab into steps. Each method resolves once its input may be sent to the page.
import type { Question } from '../../../../protocol/panel-state.ts';
import type { Entered, Spot } from '../../../../protocol/replay.ts';
import type { ElementTarget, NavigationVerb } from '../../../../protocol/steps.ts';
import type { Answer, InputOf, PageInput } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import { Watch } from '../effects/watch.ts';
import { frameChain, targetInTab } from '../frames/locators.ts';
import type { PageElement } from '../frames/world.ts';
import type { Field } from '../in-page/fields.ts';
import type { Point } from '../in-page/geometry.ts';
import type { Subject } from '../in-page/watch.ts';
import type { PersonLog, PersonStep } from '../live.ts';
import type { Aftermath } from '../news/aftermath.ts';
import { targetOf } from '../tab/locate.ts';
import { variableFor } from '../tab/replay-recorder.ts';
import type { Tab } from '../tab/tab.ts';
import { elementAt, focusedElement } from './hit-test.ts';
import { Act } from './step-act.ts';
import { chordOf, isModifier, isTypedIn, modifiersIn, roleOfKey } from './step-keys.ts';

/** Longer than the usual limit between the clicks of a double click. */
const DOUBLE_CLICK_MS = 500;
const TYPING_PAUSE_MS = 1_000;
/** Bounds a press whose release never comes. */
const PRESS_TIMEOUT_MS = 60_000;
const NAVIGATION_START_MS = 3_000;
/** A press that is released further away than this is a drag. */
const DRAG_PIXELS = 8;

const NO_FILE_PATHS = 'The person chose the files, so their paths are not known';
const NO_EDITOR = 'The person typed in a code editor, whose whole text is not known';

interface Press {
  act: Act;
  element: PageElement;
  at: Point;
  target: ElementTarget;
  spot: Spot;
}

interface Typing {
  act: Act;
  field: PageElement;
  /** False once the page has moved the focus on, as from one box of a code to the next. */
  hasFocus: boolean;
  /** Reads the field's value into the act. */
  read: () => Promise<void>;
}

const isSame = (one: PageElement, other: PageElement) => one.world === other.world && one.id === other.id;

const enteredIn = ({ secret, head }: Pick<Field, 'secret' | 'head'>, text: string): Entered =>
  secret ? { secret: variableFor(head) } : { text };

export class StepRecorder {
  #act: Act | undefined;
  #press: Press | undefined;
  #typing: Typing | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly aftermath: Aftermath,
    private readonly log: PersonLog,
  ) {}

  /** `point` is in the page's viewport. */
  async pointer(input: InputOf<'mouse'>, point: Point): Promise<void> {
    const { action, button, clicks, modifiers } = input;
    if (button === 'none') return;
    if (action === 'up') return this.#release(point);
    const isRepeat = clicks > 1 && this.#press?.act === this.#act && this.#act?.isOver === false;
    const press = isRepeat ? this.#press : await this.#beginPress(point);
    if (!press) return;
    const click = { button, count: isRepeat ? clicks : 1 };
    press.act.describe(
      { verb: 'click', target: press.target, ...click },
      { kind: 'click', ...press.spot, ...click, modifiers: modifiersIn(modifiers) },
    );
    press.act.endAfter(PRESS_TIMEOUT_MS);
  }

  async keys(input: Exclude<PageInput, { type: 'mouse' | 'wheel' }>): Promise<void> {
    if (input.type === 'key' && isModifier(input.key)) return;
    const focused = await focusedElement(this.tab.frames.main);
    if (!focused) return;
    const field = await focused.world.call('fieldOf', focused.id);
    const role =
      isTypedIn(field) && field.id === focused.id
        ? input.type === 'key'
          ? roleOfKey(input, field)
          : 'edits'
        : 'presses';
    if (role === 'edits') return this.#type(focused, field);
    if (role === 'moves' || input.type !== 'key' || (field.secret && input.key.length === 1)) return;

    const { head } = await focused.world.call('describe', focused.id);
    const isPage = /^(html|body)\b/.test(head);
    const { act, subject } = await this.#begin('press_key', focused, { id: focused.id });
    const key = chordOf(input);
    const target = isPage ? undefined : targetOf(act.operation, { ...focused, head });
    act.describe({ verb: 'press', key, target }, { kind: 'press', key, target: isPage ? undefined : subject.locator });
    act.endAfter(DOUBLE_CLICK_MS);
  }

  /** Takes a character that only adds to the typing in progress, which needs no answer from the page. Returns whether it did. */
  continuesTyping(input: PageInput): boolean {
    const { act, hasFocus } = this.#typing ?? {};
    const isCharacter = input.type === 'key' && input.text === input.key;
    if (!isCharacter || !hasFocus || !act || act.isOver || act !== this.#act) return false;
    act.endAfter(TYPING_PAUSE_MS);
    return true;
  }

  /** Call when the page has handled a key, as it may leave, or clear the field, before the typing ends. */
  async keyHandled(): Promise<void> {
    if (this.#typing?.act.isOver === false) await optional(this.#typing.read());
  }

  async answer(question: Question, { accept, text = '' }: Pick<Answer, 'accept' | 'text'>): Promise<void> {
    if (question.kind === 'dialog') return this.#answerDialog(question, accept, text);
    const isControl = question.kind === 'select' || question.kind === 'value' || question.kind === 'files';
    const element = accept && isControl && (await focusedElement(this.tab.frames.main));
    if (!element) return;
    const field = await element.world.call('fieldOf', element.id);
    const tool = question.kind === 'value' ? 'fill' : question.kind === 'select' ? 'select' : 'upload';
    const { act, subject } = await this.#begin(tool, element, { id: element.id, isFilled: true });
    const [target, locator] = [targetOf(act.operation, { ...element, head: field.head }), subject.locator];
    if (question.kind === 'select') {
      const label = question.choices.find(({ index }) => index === Number(text))?.label ?? '';
      const options = [field.secret ? 'a secret' : label];
      act.describe(
        { verb: 'select', options, target },
        { kind: 'select', target: locator, labels: [enteredIn(field, label)] },
      );
    } else if (question.kind === 'value')
      act.describe({ verb: 'fill', target }, { kind: 'fill', target: locator, value: enteredIn(field, text) });
    else
      act.describe(
        { verb: 'upload', files: ['their own files'], target },
        { kind: 'unexportable', reason: NO_FILE_PATHS },
      );
    act.endAfter(DOUBLE_CLICK_MS);
  }

  /** A navigation that never starts, as when the person chooses to stay, is no step. */
  async navigation(verb: NavigationVerb, url?: string): Promise<void> {
    const { main } = this.tab.frames;
    const act = await this.#nextAct();
    const { navigations } = main;
    act.watchWith(new Watch(this.tab));
    const hasStarted = () => main.navigations > navigations || main.pending !== undefined;
    void optional(act.operation.until(hasStarted, NAVIGATION_START_MS)).then(() => {
      if (act.isOver || !hasStarted()) return act.endNow();
      act.describe({ verb }, ...(url === undefined ? [] : [{ kind: 'goto', url } as const]));
      act.recordAs(this.#stepFor(act, verb));
      return act.endAfter(0);
    });
  }

  /** Ends the step that is open, if there is one. */
  async end(): Promise<void> {
    await this.#act?.endNow();
  }

  async #nextAct(): Promise<Act> {
    await this.end();
    return (this.#act = new Act(this.tab, this.aftermath));
  }

  /** Adds to `resumed`, a step that has ended, if it can. */
  #stepFor(act: Act, tool: string, resumed?: PersonStep): PersonStep | undefined {
    const flush = () => act.endNow();
    return resumed?.resume(flush) ?? this.log.begin(this.tab.id, tool, flush);
  }

  async #begin(tool: string, { world }: PageElement, subject: Subject, resumed?: PersonStep) {
    const act = await this.#nextAct();
    act.endAfter(PRESS_TIMEOUT_MS);
    const beginning = Watch.begin(act.operation, world, { subject });
    const { watch: begun } = this.tab;
    const watch = await beginning.catch(async (error: unknown) => {
      begun?.end();
      await act.endNow();
      throw error;
    });
    act.watchWith(watch);
    if (!act.isOver) act.recordAs(this.#stepFor(act, tool, resumed));
    return { act, subject: watch.subject };
  }

  async #beginPress(at: Point): Promise<Press | undefined> {
    this.#press = undefined;
    const hit = await elementAt(this.tab.frames.main, at);
    if (!hit) return undefined;
    const { id, head, hasSurface, isSelect } = await hit.world.call('pressedBy', hit.id);
    if (isSelect) return undefined;
    const element = { world: hit.world, id };
    const { act, subject } = await this.#begin('click', element, { id, at: hasSurface ? hit.point : undefined });
    const spot = subject.spot.target ? subject.spot : { position: rounded(at) };
    return (this.#press = { act, element, at, spot, target: targetOf(act.operation, { ...element, head }) });
  }

  async #release(at: Point): Promise<void> {
    const press = this.#press;
    if (!press || press.act.isOver) return;
    const { act, element, target, spot } = press;
    act.endAfter(DOUBLE_CLICK_MS);
    if (Math.hypot(at.x - press.at.x, at.y - press.at.y) <= DRAG_PIXELS) return;
    // In a field, the pointer only selects text.
    if (await element.world.call('takesText', element.id)) return;
    const hit = await elementAt(this.tab.frames.main, at);
    const under = hit && { world: hit.world, ...(await hit.world.call('pressedBy', hit.id)) };
    // What is dragged is often under the pointer itself.
    if (!under || isSame(under, element)) {
      const to = rounded(at);
      return act.describe({ verb: 'drag', from: target, to }, { kind: 'drag', from: spot, to: { position: to } });
    }
    const [chain, own] = await Promise.all([
      frameChain(under.world.frame),
      under.world.call('replayTargetOf', under.id, hit.point),
    ]);
    const { spot: to } = targetInTab(chain, own);
    act.describe(
      { verb: 'drag', from: target, to: targetOf(act.operation, under) },
      { kind: 'drag', from: spot, to: to.target ? to : { position: rounded(at) } },
    );
  }

  /** All typing in a field is one step, however long the pauses, until another step comes between. */
  async #type(element: PageElement, field: Field): Promise<void> {
    const last = this.#typing?.act === this.#act ? this.#typing : undefined;
    const goesOn = last && isSame(last.field, element) ? last.act : undefined;
    if (goesOn && !goesOn.isOver) return goesOn.endAfter(TYPING_PAUSE_MS);

    const { act, subject } = await this.#begin('fill', element, { id: element.id, isFilled: true }, goesOn?.step);
    const action = { verb: 'fill', target: targetOf(act.operation, { ...element, head: field.head }) } as const;
    const describe = (now: Field) =>
      act.describe(
        action,
        now.kind === 'editor'
          ? { kind: 'unexportable', reason: NO_EDITOR }
          : { kind: 'fill', target: subject.locator, value: enteredIn(now, now.value) },
      );
    const { world, id } = element;
    const read = async () => {
      if (this.tab.privacy.isPrivate) return;
      const asked = Promise.all([world.call('fieldOf', id), world.call('hasFocus', id)]);
      const [now, hasFocus] = await act.operation.awaitReply(asked, TYPING_PAUSE_MS);
      typing.hasFocus = hasFocus;
      describe(now);
    };
    const typing: Typing = (this.#typing = { act, field: element, hasFocus: true, read });
    act.beforeEnding = () => (this.tab.dialogs.open ? Promise.resolve() : optional(read()));
    describe(field);
    act.endAfter(TYPING_PAUSE_MS);
  }

  async #answerDialog(
    { dialogType: type, message }: Extract<Question, { kind: 'dialog' }>,
    accepted: boolean,
    text: string,
  ) {
    const { tab } = this;
    const act = await this.#nextAct();
    const field = { secret: /pass(word|code|phrase)|\bpin\b|secret|token/i.test(message), head: '' };
    const value = type === 'prompt' && accepted ? enteredIn(field, text) : undefined;
    act.watchWith(tab.watch instanceof Watch ? tab.watch : new Watch(tab));
    act.describe({ verb: 'answerDialog', type, accepted }, { kind: 'answer', isAccepted: accepted, value, message });
    act.recordAs(this.#stepFor(act, 'dialog'));
    act.endAfter(DOUBLE_CLICK_MS);
  }
}

const rounded = ({ x, y }: Point): Point => ({ x: Math.round(x), y: Math.round(y) });
