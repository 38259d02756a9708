import fc from 'fast-check';
import type { Action, SimulatedTool } from '../world/actions.ts';

export const weighted = <Value>(...choices: [number, fc.Arbitrary<Value>][]): fc.Arbitrary<Value> =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

export const oneOf = <const Values extends unknown[]>(...values: Values): fc.Arbitrary<Values[number]> =>
  fc.constantFrom(...values);

type Phrase = fc.Arbitrary<Action[]>;

export const series = (phrase: Phrase, maxLength: number): Phrase =>
  fc.array(phrase, { maxLength, size: 'max' }).map((phrases) => phrases.flat());

export const joined = (...phrases: Phrase[]): Phrase => fc.tuple(...phrases).map((all) => all.flat());

export const wait = (ms: number): Action => ({ do: 'wait', ms });

interface Cast {
  workspace: string;
  agent: string;
  viewer: string;
}

type CallOptions = Pick<Extract<Action, { do: 'call' }>, 'takesMs' | 'tab'>;

/** Shorthand for the actions of one agent, a second agent and a viewer, in one workspace. */
export class Script {
  readonly otherAgent: string;
  #rolls = 0;

  constructor(
    readonly cast: Cast,
    private readonly dice: number[],
  ) {
    this.otherAgent = cast.agent === 'second' ? 'first' : 'second';
  }

  /** A random one of the options. */
  any<const Option>(first: Option, ...others: Option[]): Option {
    const roll = this.dice[this.#rolls++ % this.dice.length] ?? 0;
    const index = roll % (others.length + 1);
    return others.reduce((chosen, option, at) => (at + 1 === index ? option : chosen), first);
  }

  maybe(...actions: Action[]): Action[] {
    return this.any<Action[]>([], actions);
  }

  /** The same script for another workspace or agent. */
  as(cast: Partial<Cast>): Script {
    return new Script({ ...this.cast, ...cast }, this.dice.toReversed());
  }

  get other(): Script {
    return this.as({ agent: this.otherAgent });
  }

  call(tool: SimulatedTool, options?: CallOptions): Action {
    return { do: 'call', workspace: this.cast.workspace, agent: this.cast.agent, tool, ...options };
  }

  connect(settings?: Extract<Action, { do: 'connect' }>['settings']): Action {
    return { do: 'connect', workspace: this.cast.workspace, agent: this.cast.agent, settings };
  }

  /** What the agent does, or the person does to its session. */
  session(
    verb: 'disconnect' | 'loseLink' | 'cancel' | 'openPanel' | 'closePanel' | 'sleep' | 'wake' | 'focus' | 'sendNote',
  ): Action {
    return { do: verb, workspace: this.cast.workspace, agent: this.cast.agent };
  }

  viewer(verb: 'watch' | 'leave' | 'vanish' | 'beginNote', viewer = this.cast.viewer): Action {
    return { do: verb, workspace: this.cast.workspace, viewer };
  }

  input(
    verb: 'touch' | 'takeControl' | 'type',
    options?: { tab?: number; inField?: boolean; viewer?: string },
  ): Action {
    return { do: verb, workspace: this.cast.workspace, viewer: this.cast.viewer, ...options };
  }

  /** An action that needs only the workspace. */
  just(verb: WorkspaceVerb): Action {
    return { do: verb, workspace: this.cast.workspace };
  }

  onTab(verb: 'showTab' | 'popUp' | 'closeTab' | 'openDialog' | 'crashTab' | 'blur', tab: number): Action {
    return { do: verb, workspace: this.cast.workspace, tab };
  }

  /** The person changes `keepSignedIn`. */
  keepSignIns(keep: boolean): Action[] {
    const { workspace } = this.cast;
    return [
      { do: 'askToKeepSignIns', workspace, keep },
      { do: 'answerWarning', workspace, confirmed: true },
    ];
  }

  /** The agent opens a page. */
  get page(): Action[] {
    return [this.call('navigate'), wait(500)];
  }

  get watched(): Action[] {
    return [...this.page, this.session('focus'), this.viewer('watch')];
  }

  /** The second agent has a tab too. */
  get twoAgents(): Action[] {
    return [...this.watched, this.other.call('new_tab'), wait(500)];
  }
}

type WorkspaceVerb =
  | 'showRequest'
  | 'keepControl'
  | 'dismissLapse'
  | 'handBack'
  | 'clickElement'
  | 'escape'
  | 'escapeInPage'
  | 'cancelNote'
  | 'clearTimeline'
  | 'openDialog'
  | 'closeDialog'
  | 'popUp'
  | 'closeTab'
  | 'crashTab'
  | 'download'
  | 'finishDownload'
  | 'crashBrowser'
  | 'hangBrowser';

/** A few actions that lead to a state which single random actions would seldom reach. */
export type Situation = (script: Script) => Action[];

/** Picks one of the situations, each as likely as the others, and makes its random choices. */
export function anyOf(situations: Situation[], cast: fc.Arbitrary<Cast>): fc.Arbitrary<Action[]> {
  const dice = fc.array(fc.nat(719), { minLength: 11, maxLength: 11 });
  return fc.tuple(oneOf(...situations), cast, dice).map(([situation, ...given]) => situation(new Script(...given)));
}
