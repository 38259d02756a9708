import { PortholeError, toPortholeError } from '../../../protocol/errors.ts';
import { cutLongest, pageSize } from '../../../protocol/paging.ts';
import { text, type Block } from '../../../protocol/result.ts';
import { parseCall, publicName, type ToolCall } from '../../../protocol/tools/catalog.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import type { Caller } from '../context/call.ts';
import { parseOrRecord } from '../context/step.ts';

const MAX_IMAGES = 4;
const CUT = '\n[Cut to fit the batch. Call this tool by itself for the rest.]';

/** Each step is a call of its own, with its own policy check, turn and deadline. */
export async function runBatch(
  { steps }: WorkspaceArgs<'batch'>,
  caller: Caller,
  run: (step: ToolCall) => Promise<Block[]>,
): Promise<Block[]> {
  const { maxResultBytes } = caller.settings;
  const reports: string[] = [];
  const images: Block[] = [];
  for (const [index, step] of steps.entries()) {
    try {
      const request = parseOrRecord(caller, step.tool, () => parseStep(step.tool, step.args));
      const blocks = await run(request);
      const lines = blocks.map((block) => (block.type === 'text' ? block.text : keep(block, images)));
      // Indented, so that no page's text can pass for the heading of a step.
      reports.push(`${index + 1}. ${publicName(request.tool)}\n${lines.join('\n')}`.replaceAll('\n', '\n  '));
    } catch (error) {
      const { code, message } = toPortholeError(error);
      const ran = reports.length
        ? `These steps ran:\n${fit(reports, pageSize(maxResultBytes, [text(message)]))}`
        : 'No step ran.';
      throw new PortholeError(
        code,
        `The batch stopped at step ${index + 1} of ${steps.length}. ${ran}\nStep ${index + 1} failed: ${message}`,
      );
    }
  }
  return [text(fit(reports, pageSize(maxResultBytes))), ...images];
}

function parseStep(tool: string, args: unknown): ToolCall {
  const request = parseCall(tool, args);
  if (request.tool !== 'batch') return request;
  throw new PortholeError('INVALID_ARGUMENT', 'A batch cannot hold a batch. List its steps in this one.');
}

function keep(image: Block, images: Block[]): string {
  if (images.length >= MAX_IMAGES) return `[Image left out: a batch returns ${MAX_IMAGES} at most.]`;
  return `[Image ${images.push(image)}]`;
}

const fit = (reports: string[], size: number): string => cutLongest(reports, size, CUT).join('\n');
