import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText, jsonSchema, type LanguageModel, type ToolSet } from 'ai';
import { PortholeError } from '../../../protocol/errors.ts';
import type { ModelSettings } from '../../../protocol/settings.ts';
import type { Outbound } from '../egress/outbound.ts';
import { ModelBusy, type Briefing, type Conversation, type ModelCall, type Outcome, type Reply } from './delegation.ts';
import { describeServerError, endpointOf, modelFetch, rootCauseOf, type Endpoint } from './endpoint.ts';
import { reasoningOf } from './reasoning.ts';
import { Transcript } from './transcript.ts';

/** Pages are denser than prose, and the reply needs room too. */
const CHARS_PER_TOKEN = 2.5;
const MAX_RETRY_AFTER_MS = 60_000;

/** Anthropic's API requires `max_tokens`, and rejects a large value without streaming. Thinking counts toward it. */
const ANTHROPIC_OUTPUT_TOKENS = { plain: 8_192, thinking: 16_384 };

/** A thinking block is bound to the history before it, so by default Anthropic refuses one that follows an edit. */
const DROP_STALE_THINKING = { anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: 'drop_block' } } } };

// The AI SDK would print warnings, but the host's output belongs to the app that embeds it.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

function modelAt({ api, model, url, key }: Endpoint, outbound: Outbound): LanguageModel {
  const fetch = modelFetch(outbound);
  // Given no key, the provider would read one from the host's environment.
  if (api === 'anthropic') return createAnthropic({ baseURL: url, apiKey: key ?? '', fetch })(model);
  return createOpenAICompatible({ name: 'porthole', baseURL: url, apiKey: key, fetch })(model);
}

/** Requests one reply at a time and runs no tools itself. The run's state chart decides what follows each reply. */
export class ModelConversation implements Conversation {
  readonly #endpoint: Endpoint;
  readonly #model: LanguageModel;
  readonly #tools: ToolSet;
  readonly #transcript: Transcript;
  readonly #callIds = new Set<string>();

  constructor(
    settings: ModelSettings,
    private readonly briefing: Briefing,
    outbound: Outbound,
  ) {
    this.#endpoint = endpointOf(settings);
    this.#model = modelAt(this.#endpoint, outbound);
    this.#tools = Object.fromEntries(
      briefing.tools.map(({ name, description, inputSchema }) => [
        name,
        { description, inputSchema: jsonSchema(inputSchema) },
      ]),
    );
    const fixedChars = briefing.instructions.length + JSON.stringify(briefing.tools).length;
    this.#transcript = new Transcript(settings.modelContext * CHARS_PER_TOKEN - fixedChars);
    this.#transcript.addUserText(briefing.task);
  }

  async next(signal: AbortSignal): Promise<Reply> {
    try {
      const messages = this.#transcript.messages();
      const { hasThinking, isEdited } = this.#transcript;
      const result = await generateText({
        model: this.#model,
        system: this.briefing.instructions,
        messages,
        tools: this.#tools,
        maxOutputTokens:
          this.#endpoint.api === 'anthropic' ? ANTHROPIC_OUTPUT_TOKENS[hasThinking ? 'thinking' : 'plain'] : undefined,
        providerOptions: hasThinking && isEdited ? DROP_STALE_THINKING : undefined,
        maxRetries: 0,
        abortSignal: signal,
      });
      const { text, toolCalls, finishReason } = result;
      const reply = { text: withoutReasoning(text), calls: toolCalls.map((call) => this.#callOf(call)) };
      if (reply.calls.length === 0 && (finishReason === 'length' || !reply.text)) throw unfinished(finishReason);
      this.#transcript.addReply(reply, reasoningOf(result));
      return reply;
    } catch (error) {
      if (error instanceof PortholeError || signal.aborted) throw error;
      const status = APICallError.isInstance(error) ? error.statusCode : undefined;
      if (status !== undefined && status >= 400 && status !== 429 && this.#transcript.dropImages())
        return this.next(signal);
      throw this.#failureOf(error);
    }
  }

  report(call: ModelCall, outcome: Outcome): void {
    this.#transcript.addToolResult(call, outcome);
  }

  say(words: string): void {
    this.#transcript.addUserText(words);
  }

  /** Normalizes a tool call, because providers reject a history that contains a malformed one. */
  #callOf({ toolCallId, toolName, input }: { toolCallId: string; toolName: string; input: unknown }): ModelCall {
    const isUsable = /^[\w-]{1,64}$/.test(toolCallId) && !this.#callIds.has(toolCallId);
    const id = isUsable ? toolCallId : `step${String(this.#callIds.size).padStart(5, '0')}`;
    this.#callIds.add(id);
    const tool = toolName.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
    if (input === '' || (typeof input === 'object' && !Array.isArray(input))) return { id, tool, args: input || {} };
    return { id, tool, args: {}, fault: 'Its arguments are not a JSON object' };
  }

  #failureOf(error: unknown): Error {
    const answer = APICallError.isInstance(error) && (error.statusCode ?? 0) >= 400 ? error : undefined;
    const status = answer?.statusCode;
    const message = describeServerError(this.#endpoint, status, answer?.message ?? rootCauseOf(error));
    if (!answer?.isRetryable) return new PortholeError('MODEL_FAILED', message);
    const seconds = Number(answer.responseHeaders?.['retry-after']);
    return new ModelBusy(message, seconds > 0 ? Math.min(seconds * 1000, MAX_RETRY_AFTER_MS) : 0);
  }
}

/** Local servers leave a reasoning model's `<think>` block at the start of its text. */
function withoutReasoning(text: string): string {
  const end = text.trimStart().startsWith('<think>') ? text.indexOf('</think>') : -1;
  return text.slice(end < 0 ? 0 : end + '</think>'.length).trim();
}

const unfinished = (reason: string) =>
  new PortholeError(
    'MODEL_FAILED',
    reason === 'length'
      ? "The model's reply was cut off at its limit. Ask for less in one task."
      : `The model stopped (${reason}) with neither an answer nor a tool call. Word the task differently, or use another model.`,
  );
