import { callTooLarge, checkCallDepth, MAX_CALL_BYTES } from '../../protocol/call-limits.ts';
import { checkNames } from '../../protocol/check-options.ts';
import type { AgentSession } from '../../protocol/client/agent-session.ts';
import { ownCommand } from '../../protocol/config/own-command.ts';
import { invalidArgument, messageOf, PortholeError, toPortholeError } from '../../protocol/errors.ts';
import { textOf, type ToolResult } from '../../protocol/result.ts';
import type { CallOptions, CallResult } from './api.ts';
import { ToolError } from './tool-error.ts';

/** Runs one tool, and turns its reply into a result or a `ToolError`. */
export async function callTool(
  connect: () => Promise<AgentSession>,
  tool: string,
  args: unknown,
  options: CallOptions = {},
): Promise<CallResult> {
  try {
    checkNames(options, ['signal'], 'an option', 'call');
    checkSendable(args);
    const agent = await connect();
    if (options.signal?.aborted) throw new PortholeError('CANCELLED', 'The call was cancelled, and nothing was done.');
    const { result, details } = await agent.send({ tool, args, wantsDetails: true }, options.signal);
    const [text, step] = [textOf(result), details?.steps.at(-1)];
    if (details?.error) throw new ToolError(details.error, text, details.steps);
    if (!details || !step) throw new ToolError(hostIsTooOld(), text, []);
    const images = result.content.flatMap((block) =>
      block.type === 'image' ? [{ mimeType: block.mimeType, data: Buffer.from(block.data, 'base64') }] : [],
    );
    return { text, images, step, steps: details.steps, json: () => jsonOf(tool, result) };
  } catch (error) {
    if (error instanceof ToolError) throw error;
    const problem = toPortholeError(error);
    throw new ToolError(problem, problem.toString(), []);
  }
}

/** An MCP transport would have applied these limits. */
function checkSendable(args: unknown = {}): void {
  checkCallDepth(args);
  let json: string;
  try {
    json = JSON.stringify([args]);
  } catch (error) {
    throw invalidArgument(`The arguments are not JSON (${messageOf(error)}). Give only plain data.`);
  }
  if (Buffer.byteLength(json) > MAX_CALL_BYTES) throw callTooLarge();
}

const hostIsTooOld = () =>
  new PortholeError(
    'HOST_UNAVAILABLE',
    `The call was made, but the running host is too old to report its steps. When its browsers may close, run: ${ownCommand('stop')}`,
  );

function jsonOf(tool: string, { content }: ToolResult): unknown {
  try {
    return JSON.parse(textOf({ content: content.slice(0, 1) }));
  } catch (cause) {
    throw new PortholeError('INVALID_ARGUMENT', `The answer of ${tool} is not JSON, or was cut short. Read its text.`, {
      cause,
    });
  }
}
