// What a call did, as plain data. Text for an agent or the timeline is made from these, and is never parsed.
import type { ErrorCode } from './errors.ts';
import type { Observation } from './observations.ts';
import type { SitePermission } from './prompts.ts';
import type { Route } from './routes.ts';
import type { StorageKind } from './storage-state.ts';
import type { Replay } from './replay.ts';

/** An element as a snapshot shows it: `button "Save" @e7`. An element without an ARIA role has its tag as `role`. */
export interface ElementTarget {
  role: string;
  name?: string;
  ref: string;
}

/** In the tab's viewport, in CSS pixels. */
export interface ViewportPoint {
  x: number;
  y: number;
}

export interface ScrollResult {
  container: ElementTarget | 'page' | 'frame';
  x: number;
  y: number;
  maxX: number;
  maxY: number;
  moved: boolean;
}

/** What a page runs under, apart from its screen. */
export interface Conditions {
  colorScheme?: 'light' | 'dark';
  reducedMotion?: boolean;
  forcedColors?: boolean;
  media?: 'screen' | 'print';
  locale?: string;
  timezone?: string;
  geolocation?: { latitude: number; longitude: number; accuracy?: number };
  permissions?: SitePermission[];
  offline?: boolean;
  network?: keyof typeof NETWORKS;
  /** How many times slower the processor is. */
  cpu?: number;
}

/** DevTools' presets "Slow 4G" and "Fast 4G": latency in ms, and throughput in bytes a second. */
export const NETWORKS = {
  slow: { latency: 562.5, downloadThroughput: 180_000, uploadThroughput: 84_375 },
  '4g': { latency: 165, downloadThroughput: 1_012_500, uploadThroughput: 168_750 },
};

export interface EmulationSettings extends Conditions {
  width: number;
  height: number;
  device?: { name: string; hasTouch: boolean };
}

export type NavigationVerb = 'navigate' | 'reload' | 'back' | 'forward';

/** What was done. It never holds the text that was filled in or typed. */
export type Action = (
  | { verb: 'click'; button: 'left' | 'right' | 'middle'; count: number; target?: ElementTarget; at?: ViewportPoint }
  | { verb: 'hover'; target?: ElementTarget; at?: ViewportPoint }
  | { verb: 'fill' | 'check' | 'uncheck' | 'openList'; target: ElementTarget }
  | { verb: 'type'; target: ElementTarget; submitted: boolean }
  | { verb: 'press'; key: string; target?: ElementTarget }
  | { verb: 'paste'; target?: ElementTarget }
  | { verb: 'select'; options: string[]; target?: ElementTarget }
  | { verb: 'drag'; from: ElementTarget | ViewportPoint; to: ElementTarget | ViewportPoint }
  | { verb: 'upload' | 'dropFiles'; files: string[]; target: ElementTarget }
  /** `target` is the element that was scrolled into view. */
  | { verb: 'scroll'; target?: ElementTarget; result?: ScrollResult }
  | { verb: 'wheel'; axis: 'x' | 'y'; target?: ElementTarget; at?: ViewportPoint; result?: ScrollResult }
  | { verb: 'answerDialog'; type: string; accepted: boolean }
  | { verb: 'startLoading'; url: string }
  /** `frameUrl` is set if only a frame moved, and `hasResubmitted` if a form's POST was sent again. */
  | { verb: NavigationVerb; frameUrl?: string; hasResubmitted?: true }
  | { verb: 'emulate'; settings: EmulationSettings }
  /** Header values that are credentials are masked. */
  | { verb: 'route'; route: Route }
  | { verb: 'unroute'; routes: Route[] }
  /** `user` is undefined for the default user. */
  | { verb: 'saveStorage' | 'loadStorage'; path: string; user?: string }
  /** `value` is masked if it is a credential. */
  | {
      verb: 'setStorage';
      kind: StorageKind;
      name: string;
      value: string;
      url: string;
      httpOnly?: boolean;
      user?: string;
    }
  | { verb: 'clearStorage'; kind?: StorageKind; name?: string; url?: string; user?: string }
  | { verb: 'openTab'; tab: string; user?: string }
  | { verb: 'closeTab'; tab: string; currentTab?: string }
) & {
  /** The page did not confirm the mouse press, or the element moved away before the release. */
  press?: 'unconfirmed' | 'slipped';
};

export interface LoadedPage {
  kind: 'loaded';
  url: string;
  status?: number;
  isMocked?: boolean;
  title: string;
  warnings: ('httpAuth' | 'pdf' | 'unresponsive' | 'stillParsing' | 'captcha')[];
}

/** Where an action took the tab. */
export type Destination =
  | LoadedPage
  | { kind: 'loading' | 'sameDocument'; url: string }
  | { kind: 'unreachable'; url: string; failure?: string }
  /** A navigation to `url` brought no document, as with a download or a 204. */
  | { kind: 'noDocument'; url: string; status?: number };

/** A snapshot line that was added (`+`), removed (`-`), changed (`~`) or moved (`>`). */
export interface ChangedLine {
  sign: '+' | '~' | '-' | '>';
  /** The role and the quoted name. */
  head: string;
  ref?: string;
  /** Each state follows a space. */
  states: string;
}

/** What happened in one document that no snapshot line shows. */
export interface DocumentChanges {
  validationMessages: string[];
  scrolledTo?: [x: number, y: number];
  /** The role and name of each element that appeared and went again. */
  transient: string[];
  /** Sentences about changes of markup or style, if no line changed. */
  traces: string[];
  /** Why the diff may be incomplete. */
  unseen: { styling?: boolean; ticking?: boolean; timer?: boolean; size?: boolean; editor?: boolean };
}

export interface PageDiff {
  /** Set if the title changed. */
  title?: string;
  lines: ChangedLine[];
  omittedLines: number;
  documents: DocumentChanges[];
}

/** An action, and what it caused. */
export interface Effect {
  action: Action;
  /** The tool's own remarks for the agent. They may quote a field's value. */
  notes?: string[];
  /** The tab's address afterwards. */
  pageUrl?: string;
  destination?: Destination;
  /** Copies of the first few of each kind, in order. A request is shown as it stood when the action had settled. */
  observations: Observation[];
  /** Counts those that `observations` has no room for too. */
  totals?: { failedRequests: number; consoleErrors: number; socketMessages?: number };
  /** Absent if the page was not compared, as after a navigation. */
  diff?: PageDiff;
  /** What ended the call before the action had settled. `description` completes "The page shows ...". */
  interruption?: { by: 'dialog'; description: string } | { by: 'close' };
}

/** Who took a step: a session's agent, a task that the session started, or the person while the session records. */
export type StepAuthor = { session: string } & ({ kind: 'agent' | 'person' } | { kind: 'task'; task: string });

/** `reason` is the error's message, as the agent got it. A navigation that a server answers with 500 is `done`. */
export type StepOutcome =
  { status: 'running' } | { status: 'done' } | { status: 'failed'; error: ErrorCode; reason: string };

export type NoteEnding = 'delivered' | 'withdrawn' | 'undeliverable';

/** An element that the person marked. `lines` describe it for an agent: its selector, text and source. */
export interface MarkedElement {
  label: string;
  pageUrl: string;
  lines: string[];
}

/** What came of a step that is no action on a page. */
export type StepResult =
  | { kind: 'handoff'; ending: 'handedBack' | 'waiting' | 'left' | 'tabGone' }
  | { kind: 'pick'; element: string }
  /** A note's step runs until the note has its ending. */
  | { kind: 'note'; marks: (MarkedElement & { hasPicture: boolean })[]; ending?: NoteEnding }
  | { kind: 'task'; text: string };

/** Something that happened after a step had ended: a failure, or the end of a request that it left pending. */
export interface LateObservation {
  observation: Observation;
  times: number;
}

/** One call, task or act of the person's, and what came of it. Each call in a batch is a step; the batch is none. */
export interface Step {
  /** Counts from 1 in each workspace, in the order in which the steps began. */
  n: number;
  by: StepAuthor;
  /** Without `browser_`. The person's step has the tool that would do the same. `unknown` if there is no such tool. */
  tool: string;
  tab?: string;
  /** The selector, address or window action that the call named. */
  target?: string;
  /** A task's goal, what the person was asked for, or their note. */
  prompt?: string;
  /** What a wait was for. Completes "Waited for ...". */
  condition?: string;
  /** Milliseconds since 1970. */
  beganAt: number;
  /** 0 while the step is running. */
  tookMs: number;
  outcome: StepOutcome;
  effect?: Effect;
  result?: StepResult;
  /** For an exported test only. Unlike the rest, it holds what was typed, apart from secrets. */
  replay?: Replay;
  late?: LateObservation[];
}

/** A step as the code that made its call sees it. */
export type CallStep = Omit<Step, 'by' | 'replay' | 'late'>;

/** What came of one call, as data. A batch has several steps, and a call that never reached a host has none. */
export interface CallDetails {
  steps: CallStep[];
  error?: { code: ErrorCode; message: string };
}
