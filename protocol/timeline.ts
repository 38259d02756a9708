// The timeline, as the `porthole open` app gets it. Its strings come partly from pages, and must be shown as text.
import type { ErrorCode } from './errors.ts';
import type { Loss } from './events.ts';
import type { StepAuthor } from './steps.ts';

export interface TimelineLine {
  text: string;
  tone: 'plain' | 'good' | 'bad';
  /** It happened after the step had ended. */
  isLate?: boolean;
}

/** A step, without what was typed, read or run. */
export interface TimelineEntry {
  n: number;
  /** The session's name. Undefined if the workspace has forgotten the session. */
  session?: string;
  author: StepAuthor['kind'];
  tool: string;
  /** What was done, as in `Clicked button "Save"`, or else the tool's name. */
  title: string;
  /** The selector or address that the call named, unless the title says more. */
  target?: string;
  /** A task's goal, a question, or a note. */
  quote?: string;
  /** `troubled`: the step was done, and something went wrong in the page. */
  status: 'running' | 'done' | 'troubled' | 'failed';
  failure?: { error?: ErrorCode; reason: string };
  lines: TimelineLine[];
  /** A task's result. */
  result?: string;
  /** Milliseconds since 1970. */
  at: number;
  tookMs: number;
}

/** The end of a browser. */
export interface TimelineBreak {
  /** The number of the last step that had begun by then. */
  afterStep: number;
  at: number;
  loss: Loss;
}

export interface TimelineUpdate {
  workspace: string;
  /** The update starts the timeline afresh. */
  isFirst: boolean;
  /** New entries, and those that replace an earlier one with the same number. */
  entries: TimelineEntry[];
  removed: number[];
  breaks: readonly TimelineBreak[];
  /** Whether old steps have been dropped for room. */
  isCut: boolean;
}
