// Delegated tasks, as agents and people see them.
import { z } from 'zod';

export const MAX_ANSWER_CHARS = 10_000;

/** A run's record stays within 256 KiB. The rest of that is for its steps: at most 60, each with two short texts. */
export const MAX_RESULT_BYTES = 160 * 1024;

/** `ask` reads and scrolls. `act` may do more, as far as it is granted. */
export const runMode = z.enum(['ask', 'act']);
export type RunMode = z.infer<typeof runMode>;

export const runStatus = z.enum(['running', 'needs_user_input', 'completed', 'failed', 'aborted']);
export type RunStatus = z.infer<typeof runStatus>;

export const runStep = z.object({
  tool: z.string(),
  /** The URL or selector that the step named, and for a ref its element if that was checked. Never the text that it typed. */
  target: z.string().optional(),
  /** An `interrupted` step may have happened. The steps of an earlier host's run are `unknown`. */
  outcome: z.enum(['running', 'done', 'refused', 'failed', 'interrupted', 'unknown']),
  /** What an action did, or why it did not. */
  detail: z.string().optional(),
});
export type RunStep = z.infer<typeof runStep>;

/** What the task tools answer with. */
export interface RunSnapshot {
  run_id: string;
  status: RunStatus;
  result?: unknown;
  error?: string;
  question?: string;
  clarify_id?: string;
  /** For a permission: the valid answers. */
  options?: string[];
  /** What the agent should do now. */
  next?: string;
  steps: RunStep[];
  truncated?: true;
}

export const shownQuestion = z.object({
  id: z.string(),
  /** Undefined when the question comes from a browser tool that an agent called directly. */
  run: z.string().optional(),
  /** Porthole writes a `permission`'s text. The model writes a `question`'s, so that is never shown as coming from Porthole. */
  kind: z.enum(['permission', 'question']),
  /** The agent that is asking, and its workspace. */
  asker: z.string(),
  text: z.string(),
});
export type ShownQuestion = z.infer<typeof shownQuestion>;

export const shownRun = z.object({
  id: z.string(),
  asker: z.string(),
  task: z.string(),
  mode: runMode,
  status: runStatus,
  steps: z.array(runStep),
  /** The beginning of the run's result or error. */
  ending: z.string().optional(),
});
export type ShownRun = z.infer<typeof shownRun>;

/** A workspace's latest runs, newest first, and all that waits for the person's answer. */
export const runBoard = z.object({ runs: z.array(shownRun), questions: z.array(shownQuestion) });
export type RunBoard = z.infer<typeof runBoard>;

/** The person's commands for runs and questions, from a panel or the extension. */
export const runCommands = [
  z.object({
    type: z.literal('question.answer'),
    question: z.string().max(100),
    answer: z.string().min(1).max(MAX_ANSWER_CHARS),
  }),
  z.object({ type: z.literal('run.stop'), run: z.string().max(100) }),
] as const;
export type RunCommand = z.infer<(typeof runCommands)[number]>;
