// Records calls in their workspace's step log.
import { toPortholeError } from '../../../protocol/errors.ts';
import { clip } from '../../../protocol/quote.ts';
import { maskAddresses } from '../../../protocol/redaction/addresses.ts';
import { Redactor } from '../../../protocol/redaction/redactor.ts';
import type { ToolOutput } from '../../../protocol/result.ts';
import type { StepAuthor } from '../../../protocol/steps.ts';
import {
  isBrowserCall,
  isPageCall,
  publicName,
  toolNames,
  tools,
  type AnyCall,
} from '../../../protocol/tools/catalog.ts';
import { formatCondition } from '../../adapters/page/text/condition-text.ts';
import type { Caller } from './call.ts';
import { currentTabOf } from './use-tab.ts';

const MAX_TARGET_CHARS = 300;

const shortened = (target: string) => clip(target, MAX_TARGET_CHARS).toWellFormed();

/** The selector, address or window action that a call names, without credentials. */
export function targetOf({ tool, args }: AnyCall): string | undefined {
  if ('selector' in args) return args.selector && shortened(maskAddresses(args.selector));
  // An address may be given without its scheme, and a user name is recognised by the slashes before it.
  if ('url' in args) return args.url && shortened(maskAddresses(`//${args.url}`).slice(2));
  return tool === 'window' ? args.action : undefined;
}

export const authorOf = ({ session, run }: Caller): StepAuthor =>
  run ? { kind: 'task', session, task: run } : { kind: 'agent', session };

/** The outcome of a step that threw. `typed` is left out of the reason, which may quote it. */
export function failedWith(error: unknown, typed?: string) {
  const { code, message } = toPortholeError(error);
  return { status: 'failed', error: code, reason: typed ? new Redactor([typed]).content(message) : message } as const;
}

function typedBy({ tool, args }: AnyCall): string | undefined {
  const given = 'value' in args ? args.value : 'text' in args ? args.text : undefined;
  return tools[tool].capability === 'type' && typeof given === 'string' ? given : undefined;
}

function tabOf(request: AnyCall, caller: Caller): string | undefined {
  const named = 'tab' in request.args ? request.args.tab : undefined;
  return named ?? (isBrowserCall(request) && isPageCall(request) ? currentTabOf(caller) : undefined);
}

const promptOf = ({ args }: AnyCall) => ('task' in args ? args.task : 'prompt' in args ? args.prompt : undefined);

/** A task's steps are left out, as they go on after its call has been answered. */
function addToDetails({ details, run, workspace }: Caller, n: number): void {
  const step = details && !run && workspace.steps.get(n);
  if (!step) return;
  const { by, replay, late, ...shown } = step;
  details.steps.push(shown);
}

/** Runs `work` as a step. It is given a caller that has the step. */
export async function asStep<Output extends ToolOutput>(
  request: AnyCall,
  caller: Caller,
  work: (caller: Caller) => Promise<Output>,
): Promise<Output> {
  const { steps } = caller.workspace;
  const step = steps.begin({
    by: authorOf(caller),
    tool: request.tool,
    tab: tabOf(request, caller),
    target: targetOf(request),
    prompt: promptOf(request),
    condition: request.tool === 'wait_for' ? formatCondition(request.args) : undefined,
  });
  const typed = typedBy(request);
  if (typed) steps.noteTyped(step.n, typed);
  try {
    const output = await work({ ...caller, step });
    const { replay, fullReplay, effect, result } = output;
    if (typed && replay?.inputs.some((input) => 'value' in input && input.value && 'secret' in input.value))
      caller.workspace.recordings.noteAgentSecret(step.n, typed);
    step.end(
      { status: 'done' },
      { replay, effect, result, ...(effect?.action.verb === 'openTab' && { tab: effect.action.tab }) },
    );
    if (fullReplay)
      steps.amendLater(
        step.n,
        fullReplay.then((replay) => ({ replay })),
      );
    return output;
  } catch (error) {
    step.end(failedWith(error, typed));
    throw error;
  } finally {
    addToDetails(caller, step.n);
    // The next call would change the page before its picture is taken.
    const recording = caller.workspace.recordings.of(caller.session);
    if (recording) await recording.pictureTaken;
  }
}

/** Returns what `parse` does. If that throws, the malformed call is recorded as a failed step. */
export function parseOrRecord<Parsed>(caller: Caller, given: string, parse: () => Parsed): Parsed {
  try {
    return parse();
  } catch (error) {
    const tool = toolNames.find((name) => given === name || given === publicName(name)) ?? 'unknown';
    const step = caller.workspace.steps.begin({ by: authorOf(caller), tool });
    step.end(failedWith(error));
    addToDetails(caller, step.n);
    throw error;
  }
}
