import type { AssistantContent, ModelMessage } from 'ai';
import { PortholeError } from '../../../protocol/errors.ts';
import { textOf, type Block } from '../../../protocol/result.ts';
import type { ModelCall, Outcome, Reply } from './delegation.ts';
import { charsOf, shortened, type Reasoning } from './reasoning.ts';

/** The share of the context that one image uses, in characters of text. */
const IMAGE_CHARS = 5_000;
const LEFT_OUT = '[Left out to fit your context. Call the tool again if you need it.]';
const CUT = '\n[Cut to fit your context. Ask for less at a time, with selector, query or offset.]';

type Image = Extract<Block, { type: 'image' }>;

type Entry =
  | { from: 'user'; text: string }
  | ({ from: 'model'; reasoning: Reasoning } & Reply)
  | { from: 'tool'; call: ModelCall; text: string; isError?: boolean; isVerbatim?: boolean };

const sizeOf = (entry: Entry) =>
  entry.text.length + (entry.from === 'model' ? JSON.stringify(entry.calls).length + charsOf(entry.reasoning) : 0) + 50;

/**
 * A run's message history. To fit the context, the oldest tool results and reasoning are dropped, but never the task or
 * the person's answers.
 */
export class Transcript {
  readonly #entries: Entry[] = [];
  /** Only the images from the latest tool calls. Earlier ones show a page that has since changed. */
  #images: Image[] = [];

  #isEdited = false;

  constructor(private readonly maxChars: number) {}

  /** Whether a message has been shortened or removed. */
  get isEdited(): boolean {
    return this.#isEdited;
  }

  get hasThinking(): boolean {
    return this.#entries.some((entry) => entry.from === 'model' && entry.reasoning.blocks.length > 0);
  }

  addUserText(text: string): void {
    this.#entries.push({ from: 'user', text });
  }

  addReply(reply: Reply, reasoning: Reasoning): void {
    if (this.#images.splice(0).length > 0) this.#isEdited = true;
    this.#entries.push({ from: 'model', ...reply, reasoning });
  }

  addToolResult(call: ModelCall, { blocks, ...flags }: Outcome): void {
    this.#entries.push({ from: 'tool', call, text: textOf({ content: blocks }) || 'Done.', ...flags });
    this.#images = [...this.#images, ...blocks.filter((block) => block.type === 'image')].slice(-4);
  }

  /** For a model without vision. Returns whether there were any images to drop. */
  dropImages(): boolean {
    if (this.#images.splice(0).length === 0) return false;
    this.addUserText('You cannot be shown pictures. Use browser_snapshot or browser_get_text instead.');
    return true;
  }

  messages(): ModelMessage[] {
    this.#fit();
    const pictures = this.#images.map(({ data, mimeType }) => ({
      type: 'image' as const,
      image: data,
      mediaType: mimeType,
    }));
    // OpenAI's format does not allow images in a tool result.
    const shown: ModelMessage = {
      role: 'user',
      content: [{ type: 'text', text: 'The picture that the tool took of the page:' }, ...pictures],
    };
    return [...this.#entries.map(messageOf), ...(pictures.length ? [shown] : [])];
  }

  #fit(): void {
    const used = this.#entries.reduce((sum, entry) => sum + sizeOf(entry), this.#images.length * IMAGE_CHARS);
    let excess = used - this.maxChars;
    const latestReply = this.#entries.findLast(({ from }) => from === 'model');
    for (const entry of this.#entries) {
      if (excess <= 0) return;
      this.#isEdited = true;
      // Anthropic requires the thinking of the reply whose tool calls are being answered.
      if (entry.from === 'model' && !(entry === latestReply && entry.reasoning.blocks.length > 0)) {
        excess -= charsOf(entry.reasoning);
        entry.reasoning = shortened(entry.reasoning);
        excess += charsOf(entry.reasoning);
      }
      if (entry.from !== 'tool' || entry.isVerbatim || entry.text.length <= CUT.length) continue;
      const kept = entry.text.length - excess - CUT.length;
      const shorter = kept > 0 ? entry.text.slice(0, kept).toWellFormed() + CUT : LEFT_OUT;
      excess -= entry.text.length - shorter.length;
      entry.text = shorter;
    }
    if (excess <= 0) return;
    throw new PortholeError(
      'LIMIT_REACHED',
      "The task and its steps no longer fit the model's context. Give a smaller task, or raise PORTHOLE_MODEL_CONTEXT.",
    );
  }
}

function messageOf(entry: Entry): ModelMessage {
  if (entry.from === 'user') return { role: 'user', content: entry.text };
  if (entry.from === 'tool') {
    const output = { type: entry.isError ? 'error-text' : 'text', value: entry.text } as const;
    const { id: toolCallId, tool: toolName } = entry.call;
    return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] };
  }
  const { blocks, ofMessage, ofCalls } = entry.reasoning;
  const content: AssistantContent = entry.calls.map(({ id, tool, args }, index) => ({
    type: 'tool-call',
    toolCallId: id,
    toolName: tool,
    input: args,
    providerOptions: { openaiCompatible: ofCalls[index] ?? {} },
  }));
  if (entry.text.trim() || content.length === 0) content.unshift({ type: 'text', text: entry.text.trim() || '…' });
  return { role: 'assistant', content: [...blocks, ...content], providerOptions: { openaiCompatible: ofMessage } };
}
