import type { AssistantContent, ModelMessage } from 'ai';
import { PortholeError } from '../../../protocol/errors.ts';
import { textOf, type Block } from '../../../protocol/result.ts';
import type { ModelCall, Outcome, Reply } from './delegation.ts';

/** The share of the context that one image uses, in characters of text. */
const IMAGE_CHARS = 5_000;
const LEFT_OUT = '[Left out to fit your context. Call the tool again if you need it.]';
const CUT = '\n[Cut to fit your context. Ask for less at a time, with selector, query or offset.]';

type Image = Extract<Block, { type: 'image' }>;

type Entry =
  | { from: 'user'; text: string }
  | ({ from: 'model' } & Reply)
  | { from: 'tool'; call: ModelCall; text: string; isError?: boolean; isVerbatim?: boolean };

const sizeOf = (entry: Entry) =>
  entry.text.length + (entry.from === 'model' ? JSON.stringify(entry.calls).length : 0) + 50;

/**
 * A run's message history. To fit the context, the oldest tool results are dropped, but never the task or the person's
 * answers.
 */
export class Transcript {
  readonly #entries: Entry[] = [];
  /** Only the images from the latest tool calls. Earlier ones show a page that has since changed. */
  #images: Image[] = [];

  constructor(private readonly maxChars: number) {}

  addUserText(text: string): void {
    this.#entries.push({ from: 'user', text });
  }

  addReply(reply: Reply): void {
    this.#images = [];
    this.#entries.push({ from: 'model', ...reply });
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
    for (const entry of this.#entries) {
      if (excess <= 0) return;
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
  const content: AssistantContent = entry.calls.map(({ id, tool, args }) => ({
    type: 'tool-call',
    toolCallId: id,
    toolName: tool,
    input: args,
  }));
  if (entry.text.trim() || content.length === 0) content.unshift({ type: 'text', text: entry.text.trim() || '…' });
  return { role: 'assistant', content };
}
