import { z } from 'zod';
import { toPortholeError } from './errors.ts';
import type { Replay } from './replay.ts';
import type { Effect, StepResult } from './steps.ts';

export const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), data: z.string(), mimeType: z.string() }),
]);
export type Block = z.infer<typeof block>;

/** A tool call's result, in MCP's form. */
export const toolResult = z.object({ content: z.array(block), isError: z.boolean().optional() });
export type ToolResult = z.infer<typeof toolResult>;

/** The default of the setting `maxResultBytes`. Codex passes on 10,000 tokens, which it counts as four bytes each. */
export const DEFAULT_RESULT_BYTES = 40_000;

/** A lone surrogate makes some model APIs reject the whole conversation, so every text block is made well-formed here. */
export const text = (value: string): Block => ({ type: 'text', text: value.toWellFormed() });

export const json = (value: unknown): Block => text(JSON.stringify(value));

export const failure = (error: unknown): ToolResult => ({
  content: [text(toPortholeError(error).toString())],
  isError: true,
});

export const textOf = ({ content }: ToolResult): string =>
  content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');

/** What a browser tool returns to the call pipeline. Only `content` is sent to the agent. */
export interface ToolOutput {
  content: Block[];
  /** What an action did and caused, as data, from which `content` is formatted. Undefined for tools that only read. */
  effect?: Effect;
  replay?: Replay;
  /** Takes the place of `replay`, with what the page worked out after the reply. Never rejects. */
  fullReplay?: Promise<Replay>;
  /** For the timeline, what came of a call that is no action on a page. */
  result?: StepResult;
}
