import type { Hover } from '../../../../protocol/panel-state.ts';
import type { InputOf, PageInput } from '../../../../protocol/viewer.ts';
import { optional } from '../cdp/session.ts';
import type { Point } from '../in-page/geometry.ts';
import { pointing } from '../picker/pointing.ts';
import type { Tab } from '../tab/tab.ts';
import { tryWithin } from '../cdp/waiting.ts';
import { parseRef } from '../frames/refs.ts';
import type { PageElement, World } from '../frames/world.ts';
import type { ScreencastClient } from '../live.ts';
import { Mouse } from './mouse.ts';
import { PersonCalls } from './person-calls.ts';
import { PickGuard } from './pick-guard.ts';
import { collectReports, isGated, isTyping, mayPass } from './secret-gate.ts';
import type { Questions } from './questions.ts';
import { isStepInput, type PersonSteps } from './person-steps.ts';
import type { Screencast } from './screencast.ts';
import { isModifier } from './step-keys.ts';
import type { Suggestions } from './suggestions.ts';
import { areaOf, elementAt, focusedElement } from './hit-test.ts';

/** Input beyond this much that a stuck page has not handled is dropped. */
const MAX_UNHANDLED = 1_000;
const MAX_UNHANDLED_MOVES = 30;
/** How long a command to the page may delay the input that is queued behind it. */
const PAGE_TIMEOUT_MS = 5_000;
/** A page's copy button may fetch what it copies, so this matches the browser's transient user activation. */
const COPY_TIMEOUT_MS = 5_000;
/** How long a press waits for a busy page to begin listening for what it causes. */
const LISTENING_TIMEOUT_MS = 500;

const OPENS_CONTROLS = /^( |Enter|ArrowDown|ArrowUp|F4)$/;

/** Whether the input is a copy command, or could press a page's button. */
function mayCopy(input: PageInput): boolean {
  if (input.type === 'mouse') return input.action === 'down' && input.button === 'left';
  if (input.type !== 'key' || input.action !== 'down' || input.repeat) return false;
  return input.command === 'copy' || input.command === 'cut' || input.key === 'Enter' || input.key === ' ';
}

/** Forwards the person's input to the page in order, or to the picker during a pick. */
export class InputForwarder {
  readonly #mouse: Mouse;
  readonly #calls: PersonCalls;
  #queue: Promise<unknown> = Promise.resolve();
  #unhandled = 0;
  #allHandled: Promise<unknown> = Promise.resolve();
  readonly #pickGuard = new PickGuard();
  #pointer: { point: Point; of: ScreencastClient } | undefined;
  #isLooking = false;

  constructor(
    private readonly tab: Tab,
    private readonly screencast: Screencast,
    private readonly questions: Questions,
    private readonly suggestions: Suggestions,
    private readonly steps: PersonSteps,
  ) {
    this.#mouse = new Mouse(tab);
    this.#calls = new PersonCalls(tab, questions);
  }

  /** Settles when the page has handled all the keys and presses sent so far. */
  get allHandled(): Promise<unknown> {
    return this.#allHandled;
  }

  take(input: PageInput, from: ScreencastClient): void {
    const isMove = input.type === 'mouse' && input.action === 'move';
    if (this.tab.dialogs.open || this.#unhandled >= (isMove ? MAX_UNHANDLED_MOVES : MAX_UNHANDLED)) return;
    this.#unhandled += 1;
    const { tab } = this;
    const earlier = this.#allHandled;
    if (isTyping(input)) tab.privacy.inputsInFlight += 1;
    const turn = this.#queue.then(async () => {
      if (this.suggestions.mayTake(input) && (await this.suggestions.take(input))) return { handled: undefined };
      if (mayCopy(input)) await tryWithin(LISTENING_TIMEOUT_MS, this.#listen(input, from));
      // The lookup makes the document listen for its `contextmenu` event, as hovering may not have done yet.
      if (input.type === 'mouse' && input.action === 'down' && input.button === 'right')
        await tryWithin(LISTENING_TIMEOUT_MS, elementAt(tab.frames.main, this.#inPage(input)));
      if (isGated(tab, input)) {
        await earlier;
        if (!(await mayPass(tab, this.questions, input))) return { handled: undefined };
      }
      if (isStepInput(input) && !this.#isForPicker(input))
        await this.steps.beforeInput(input, earlier, (point) => this.#inPage(point));
      const handled = optional(this.#send(input, from));
      if (!pointing.has(tab)) this.suggestions.follow(input, handled);
      return { handled };
    });
    const handled = turn.then((sent) => sent.handled).finally(() => (this.#unhandled -= 1));
    if (!isMove && input.type !== 'wheel') this.#allHandled = earlier.then(() => tryWithin(PAGE_TIMEOUT_MS, handled));
    if (isTyping(input)) void handled.then(() => collectReports(tab)).then(() => (tab.privacy.inputsInFlight -= 1));
    if (isTyping(input) && isStepInput(input)) void handled.then(() => this.steps.afterKey());
    // The browser keeps the order of what it is sent. Only a paste takes several steps, which others must wait for.
    this.#queue = input.type === 'paste' ? tryWithin(PAGE_TIMEOUT_MS, handled) : turn;
  }

  async #send(input: PageInput, from: ScreencastClient): Promise<void> {
    const { session } = this.tab;
    switch (input.type) {
      case 'mouse':
        return this.#point(input, from);
      case 'wheel':
        this.screencast.noteInput('wheel');
        await this.#mouse.wheel(input, this.#inPage(input));
        return this.#look(this.#inPage(input), from);
      case 'key':
        return this.#press(input);
      case 'text':
        return session.send('Input.insertText', { text: input.text });
      case 'compose': {
        const { text } = input;
        return session.send('Input.imeSetComposition', {
          text,
          selectionStart: text.length,
          selectionEnd: text.length,
        });
      }
      case 'paste':
        return this.#paste(input, from);
    }
  }

  #isForPicker(input: PageInput): boolean {
    const isPress = input.type === 'mouse' || (input.type === 'key' && input.key === 'Enter');
    return isPress && (pointing.has(this.tab) || this.#pickGuard.isTooSoon);
  }

  #inPage({ x, y }: Point): Point {
    const { pageScale } = this.screencast;
    return { x: x / pageScale, y: y / pageScale };
  }

  async #point(input: InputOf<'mouse'>, from: ScreencastClient): Promise<void> {
    const { tab } = this;
    const { action, button, buttons, clicks } = input;
    const point = this.#inPage(input);
    const choose = pointing.get(tab)?.choose;
    const guard = this.#pickGuard;
    if (action === 'move') {
      // A pointer that merely crosses the view must not spoil an agent's hover or drag.
      const isWanted = buttons ? !guard.withholds('pointer') : !tab.isAgentActing;
      await Promise.all([isWanted && this.#mouse.send(input, point), this.#look(point, from)]);
      return;
    }
    if (action === 'down') guard.notePress('pointer', { isPicking: Boolean(choose), continues: clicks > 1 });
    if (guard.withholds('pointer')) {
      // The second half of a double click would unmark what the first has marked.
      if (!choose || action !== 'up' || button !== 'left' || clicks > 1) return;
      await this.#pick(elementAt(tab.frames.main, point), choose);
      return this.#look(point, from);
    }
    this.questions.notePerson();
    await this.#mouse.send(input, point);
    if (action === 'down') return;
    const opened = button === 'right' ? this.questions.lookForMenu(point) : this.questions.lookForControl();
    await Promise.all([opened, this.#look(point, from)]);
  }

  async #press(input: InputOf<'key'>): Promise<void> {
    const { tab } = this;
    const { action, key, code, keyCode, location, repeat, modifiers, text, command } = input;
    const choose = pointing.get(tab)?.choose;
    const isDown = action === 'down';
    if (key === 'Enter' && isDown)
      this.#pickGuard.notePress('enter', { isPicking: Boolean(choose), continues: repeat });
    if (key === 'Enter' && this.#pickGuard.withholds('enter')) {
      if (choose && !isDown) await this.#pick(focusedElement(tab.frames.main), choose);
      return;
    }
    this.questions.notePerson();
    if (isDown && !isModifier(key)) this.screencast.noteInput('key');
    await tab.session.send('Input.dispatchKeyEvent', {
      type: isDown ? (text ? 'keyDown' : 'rawKeyDown') : 'keyUp',
      key,
      code,
      windowsVirtualKeyCode: keyCode,
      location: location === 3 ? 0 : location,
      isKeypad: location === 3,
      autoRepeat: repeat,
      modifiers,
      text,
      commands: command ? [command] : [],
    });
    if (OPENS_CONTROLS.test(key)) await this.questions.lookForControl();
  }

  async #pick(finding: Promise<PageElement | undefined>, choose: (chosen: PageElement) => void): Promise<void> {
    this.#pickGuard.notePick();
    const chosen = await finding;
    if (chosen) choose(chosen);
  }

  async #paste({ text, html, image }: InputOf<'paste'>, from: ScreencastClient): Promise<void> {
    const focused = await focusedElement(this.tab.frames.main);
    const left = await focused?.world.call('paste', { text, html, image });
    if (left === 'text') await this.tab.session.send('Input.insertText', { text });
    if (left === 'nothing' && image)
      from.notice('The page takes no image here. Click in an editor, or use its file chooser.');
  }

  /** Resolves once the document that this input goes to is listening for a copy, and for calls that need the person. */
  async #listen(input: PageInput, from: ScreencastClient): Promise<void> {
    const { main } = this.tab.frames;
    const at = input.type === 'mouse' ? this.#inPage(input) : undefined;
    const pressed = await (at ? elementAt(main, at) : focusedElement(main));
    if (!pressed) return;
    void optional(this.#passOnCopy(pressed.world, from));
    await optional(this.#calls.listen({ ...pressed, at }, from));
    await pressed.world.ping();
  }

  async #passOnCopy(world: World, to: ScreencastClient): Promise<void> {
    const { clipboard } = this.tab.browser;
    const copy = await world.call('nextCopy', COPY_TIMEOUT_MS);
    const text = copy && (await clipboard.readForPerson());
    if (text && (copy === 'command' || text !== clipboard.lastWritten)) to.copied(text);
  }

  /** Looks up what is under the pointer. One lookup runs at a time, and the next takes the latest point. */
  async #look(point: Point, of: ScreencastClient): Promise<void> {
    this.#pointer = { point, of };
    if (this.#isLooking) return;
    this.#isLooking = true;
    for (let next; (next = this.#takePointer());) {
      next.of.hover((await tryWithin(PAGE_TIMEOUT_MS, this.#hoverAt(next.point))) ?? { cursor: 'default' });
    }
    this.#isLooking = false;
  }

  #takePointer(): { point: Point; of: ScreencastClient } | undefined {
    const pointer = this.#pointer;
    this.#pointer = undefined;
    return pointer;
  }

  async #hoverAt(point: Point): Promise<Hover | undefined> {
    const element = await elementAt(this.tab.frames.main, point);
    if (!element) return undefined;
    const { world, id } = element;
    if (!pointing.has(this.tab)) return world.call('hoverOf', id, element.point);
    const [area, label, marked] = await Promise.all([
      areaOf(element, this.screencast.pageScale),
      world.call('shortNameOf', id),
      this.#markedAreas(),
    ]);
    return { cursor: 'default', candidate: area && { area, label }, marked };
  }

  async #markedAreas(): Promise<Hover['marked']> {
    const { tab, screencast } = this;
    const measure = async (ref: string) => {
      const element = tab.browser.refs.find(parseRef(ref) ?? 0);
      const isHere = element && tab.frames.get(element.world.frame.id);
      const area = isHere && (await optional(areaOf(element, screencast.pageScale)));
      return area ? { ref, area } : [];
    };
    return (await Promise.all(pointing.get(tab)?.marked?.().map(measure) ?? [])).flat();
  }
}
