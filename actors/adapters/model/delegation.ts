import type { Grant } from '../../../protocol/grants.ts';
import type { Block } from '../../../protocol/result.ts';
import type { ModelSettings, TaskSettings } from '../../../protocol/settings.ts';
import type { ListedTool } from '../../../protocol/tools/listing.ts';

/** All that a run needs from outside the actors. The host loads each part when it is first used. */
export interface Delegation {
  converse(model: ModelSettings, briefing: Briefing): Promise<Conversation>;
  /** Rejects, and says how to mend it, unless the model's server answers and takes the key. */
  checkModel(model: ModelSettings): Promise<void>;
  /** Rejects with `INVALID_ARGUMENT` unless this is a JSON Schema that can be used. */
  compile(schema: object): Promise<Extraction>;
  /** What the person has saved for this workspace. No environment has a say in it. */
  savedFor(workspace: string): TaskSettings & ModelSettings;
  isGranted(grant: Grant): boolean;
  keep(grant: Grant): void;
}

export interface Briefing {
  instructions: string;
  task: string;
  tools: Pick<ListedTool, 'name' | 'description' | 'inputSchema'>[];
}

/** One run's exchange with its model. It keeps itself within the model's context. */
export interface Conversation {
  /** Rejects with `ModelBusy` if it is worth another try. */
  next(signal: AbortSignal): Promise<Reply>;
  /** Each call of a reply is reported on before `next` is called again. */
  report(call: ModelCall, outcome: Outcome): void;
  /** Says something in the user's voice. */
  say(words: string): void;
}

/** A reply without calls is the model's last word. */
export interface Reply {
  calls: ModelCall[];
  text: string;
}

export interface ModelCall {
  id: string;
  tool: string;
  args: unknown;
  /** Why its arguments could not be read. */
  fault?: string;
}

export interface Outcome {
  blocks: Block[];
  isError?: boolean;
  /** The person said it, so it is never shortened. */
  isVerbatim?: boolean;
}

/** Reads a reply as JSON that fits the schema, or says what is wrong with it. */
export type Extraction = (reply: string) => { value: unknown } | { fault: string };

/** The provider limits the rate, or is overloaded. */
export class ModelBusy extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}
