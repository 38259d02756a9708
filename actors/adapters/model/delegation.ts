import type { Grant } from '../../../protocol/grants.ts';
import type { Block } from '../../../protocol/result.ts';
import type { SavedForWorkspace, ModelSettings } from '../../../protocol/settings.ts';
import type { ListedTool } from '../../../protocol/tools/listing.ts';

/** All that a run needs from outside the actors. The host loads each part when it is first used. */
export interface Delegation {
  converse(model: ModelSettings, briefing: Briefing): Promise<Conversation>;
  /** Rejects, with advice on the fix, unless the model's server responds and accepts the key. */
  checkModel(model: ModelSettings): Promise<void>;
  /** Rejects with `INVALID_ARGUMENT` unless this is a JSON Schema that can be used. */
  compile(schema: object): Promise<Extraction>;
  /** Returns the person's saved settings for this workspace. Environment variables do not affect them. */
  savedFor(workspace: string): SavedForWorkspace;
  isGranted(grant: Grant): boolean;
  keep(grant: Grant): void;
}

export interface Briefing {
  instructions: string;
  task: string;
  tools: Pick<ListedTool, 'name' | 'description' | 'inputSchema'>[];
}

/** One run's conversation with its model, trimmed to fit the model's context window. */
export interface Conversation {
  /** Rejects with `ModelBusy` if the request can be retried. */
  next(signal: AbortSignal): Promise<Reply>;
  /** Adds a tool call's outcome. Every call of a reply must be reported before `next` is called again. */
  report(call: ModelCall, outcome: Outcome): void;
  /** Adds a message with the user role. */
  say(words: string): void;
}

/** A reply without calls is the model's final answer. */
export interface Reply {
  calls: ModelCall[];
  text: string;
}

export interface ModelCall {
  id: string;
  tool: string;
  args: unknown;
  /** Why the call's arguments could not be parsed. */
  fault?: string;
}

export interface Outcome {
  blocks: Block[];
  isError?: boolean;
  /** Whether this is the person's own text, which is never truncated. */
  isVerbatim?: boolean;
}

/** Parses a reply as JSON that fits the schema, or returns what is wrong with the reply. */
export type Extraction = (reply: string) => { value: unknown } | { fault: string };

/** The provider is rate limiting, or is overloaded. */
export class ModelBusy extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}
