import type { Question } from '../../../../protocol/panel-state.ts';
import type { NavigationVerb } from '../../../../protocol/steps.ts';
import type { Answer, PageInput } from '../../../../protocol/viewer.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { Point } from '../in-page/geometry.ts';
import type { PersonLog } from '../live.ts';
import type { Aftermath } from '../news/aftermath.ts';
import type { Tab } from '../tab/tab.ts';
import { StepRecorder } from './step-recorder.ts';

/** How long a busy page may delay the person's input, so that it can be recorded. */
const RECORDING_TIMEOUT_MS = 2_000;

/** Whether input can begin or end a step. Pointer moves, the wheel and the release of a key cannot. */
export const isStepInput = (input: PageInput): boolean =>
  input.type === 'mouse'
    ? input.action !== 'move'
    : input.type === 'key'
      ? input.action === 'down'
      : input.type !== 'wheel';

/**
 * Is told of what the person is about to do in a tab, and records that as steps while a recording runs and the tab is not
 * private. Each method is bounded, and never rejects.
 */
export class PersonSteps {
  #recorder: StepRecorder | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly aftermath: Aftermath,
    private readonly log: () => PersonLog | undefined,
  ) {}

  get #isRecording(): boolean {
    return !this.tab.privacy.isPrivate && (this.log()?.isRecording(this.tab.id) ?? false);
  }

  /** `earlier` settles when the page has handled all earlier input. `inPage` converts a point to the page's viewport. */
  async beforeInput(input: PageInput, earlier: Promise<unknown>, inPage: (point: Point) => Point): Promise<void> {
    if (input.type === 'wheel' || (this.#isRecording && this.#recorder?.continuesTyping(input))) return;
    // The earlier input may move the focus, or complete the step before this one.
    if (this.#isRecording) await earlier;
    await this.#record((recorder) =>
      input.type === 'mouse' ? recorder.pointer(input, inPage(input)) : recorder.keys(input),
    );
  }

  /** The focused field is about to get a value without keys, as from its list of suggestions. */
  beforeEdit(): Promise<void> {
    return this.#record((recorder) => recorder.keys({ type: 'text', text: '' }));
  }

  afterKey(): void {
    void this.#recorder?.keyHandled();
  }

  async beforeAnswer(question: Question | undefined, answer: Omit<Answer, 'uploads'>): Promise<void> {
    if (question?.id === answer.question) await this.#record((recorder) => recorder.answer(question, answer));
  }

  beforeNavigation(verb: NavigationVerb, url?: string): Promise<void> {
    return this.#record((recorder) => recorder.navigation(verb, url));
  }

  async #record(work: (recorder: StepRecorder) => Promise<void>): Promise<void> {
    const log = this.#isRecording && this.log();
    if (log)
      return tryWithin(
        RECORDING_TIMEOUT_MS,
        work((this.#recorder ??= new StepRecorder(this.tab, this.aftermath, log))),
      );
    // What the page does from here on is not the doing of an agent's last step.
    this.aftermath.follow();
    void this.#recorder?.end();
    this.#recorder = undefined;
  }
}
