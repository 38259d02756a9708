// A reasoning model's server refuses a history that lacks the reasoning or the signatures that it sent.
import type { AssistantContent, JSONValue, ReasoningOutput } from 'ai';
import { z } from 'zod';

const LEFT_OUT = '[Left out to fit the context.]';

type Fields = Record<string, JSONValue | undefined>;
type ReasoningPart = Extract<Exclude<AssistantContent, string>[number], { type: 'reasoning' }>;

export interface Reasoning {
  /** Anthropic's thinking blocks. */
  blocks: ReasoningPart[];
  /** The fields of a message in OpenAI's format, and of each of its tool calls. */
  ofMessage: Fields;
  ofCalls: Fields[];
}

const field = z.json().optional();
/** Each server gets back the fields that it used, and no others: some refuse another's name for the same thing. */
const completion = z.object({
  choices: z.array(
    z.object({
      message: z.object({
        reasoning_content: field,
        reasoning: field,
        reasoning_details: field,
        extra_content: field,
        tool_calls: z.array(z.object({ extra_content: field })).nullish(),
      }),
    }),
  ),
});

const withoutNulls = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));

export function reasoningOf(reply: { reasoning: ReasoningOutput[]; response: { body?: unknown } }): Reasoning {
  const { tool_calls: calls, ...ofMessage } = completion.safeParse(reply.response.body).data?.choices[0]?.message ?? {};
  const blocks = reply.reasoning.flatMap(({ text, providerMetadata }) =>
    providerMetadata?.anthropic ? [{ type: 'reasoning' as const, text, providerOptions: providerMetadata }] : [],
  );
  return { blocks, ofMessage: withoutNulls(ofMessage), ofCalls: (calls ?? []).map(withoutNulls) };
}

/** Counts the reasoning in words. A signature takes no room in the context. */
export const charsOf = ({ blocks, ofMessage }: Reasoning): number =>
  [...blocks.map(({ text }) => text), ...Object.values(ofMessage)].reduce<number>(
    (sum, value) => sum + (typeof value === 'string' ? value.length : 0),
    0,
  );

/** A thinking block is signed, so it can only go whole. A field stays, since its server may require it. */
export function shortened({ ofMessage, ofCalls }: Reasoning): Reasoning {
  const isLong = (value: unknown) => typeof value === 'string' && value.length > LEFT_OUT.length;
  const fields = Object.entries(ofMessage).map(([name, value]) => [name, isLong(value) ? LEFT_OUT : value] as const);
  return { blocks: [], ofMessage: Object.fromEntries(fields), ofCalls };
}
