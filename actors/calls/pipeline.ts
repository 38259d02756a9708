import { PortholeError, toPortholeError } from '../../protocol/errors.ts';
import { failure, text, type Block, type ToolResult } from '../../protocol/result.ts';
import {
  isBrowserCall,
  isPageCall,
  isWebCall,
  parseAnyCall,
  type AnyCall,
  type ToolCall,
} from '../../protocol/tools/catalog.ts';
import { runTaskTool } from '../run/task-tools.ts';
import { activityOf, stepOf } from './timeline.ts';
import { runBatch } from './tools/batch.ts';
import { asCall, type Call, type Caller } from './context/call.ts';
import { directPermissions, PermissionNeeded } from './context/permissions.ts';
import { noticeFor } from '../adapters/source/losses.ts';
import { pickElement } from './tools/person-tools.ts';
import { permit } from './policy/permit.ts';
import { activateTab, closeTab, listDownloads, listTabs, newTab } from './tools/tab-tools.ts';
import { usePageTool } from './context/use-tab.ts';
import { windowAction, windowStatus } from './tools/window-tool.ts';

/** A page that keeps changing where a call would land gets no endless row of questions. */
const MAX_QUESTIONS_PER_CALL = 6;

const LET_GO = "Note: Porthole had let go of the person's browser, so earlier tab ids and refs no longer hold.";

/** Answers one tool call. It never rejects, and the answer ends with any news that the session has not had. */
export async function handleToolCall(
  caller: Caller,
  tool: string,
  args: unknown,
  cancellation: AbortSignal,
): Promise<ToolResult> {
  const { workspace, session } = caller;
  let request: AnyCall | undefined;
  let result: ToolResult;
  try {
    request = parseAnyCall(tool, args);
    result = { content: await performAny(request, caller, cancellation) };
  } catch (error) {
    if (!(error instanceof PortholeError))
      workspace.runtime.report('A call failed in a way that was not foreseen', error);
    result = failure(error);
  }

  // News is kept for an answer that will be read, and that is about pages.
  const quiet = !request || !isAboutPages(request, caller);
  const { sessions, keepsProfile } = workspace.model;
  const news = sessions[session] && !quiet && !cancellation.aborted && noticeFor(sessions[session], keepsProfile);
  if (!news) return result;
  const isLetGo = workspace.isOwnBrowser && sessions[session]?.news !== 'tabClosed';
  workspace.record({ type: 'session.told', session });
  return { ...result, content: [...result.content, text(isLetGo ? LET_GO : news)] };
}

function isAboutPages(request: AnyCall, { workspace }: Caller): boolean {
  if (request.tool === 'window') return ['open', 'handoff'].includes(request.args.action);
  return isBrowserCall(request) || (!workspace.isOwnBrowser && ['run', 'extract'].includes(request.tool));
}

function performAny(request: AnyCall, caller: Caller, cancellation: AbortSignal): Promise<Block[]> {
  if (isWebCall(request))
    return import('./tools/web-tools.ts').then(({ runWebTool }) => runWebTool(request, caller, cancellation));
  if (!isBrowserCall(request)) return runTaskTool(request, caller, cancellation, performAsking);
  if (!caller.workspace.isOwnBrowser) return perform(request, caller, cancellation);
  return performAsking(request, { ...caller, permissions: directPermissions(caller, cancellation) }, cancellation);
}

/** The person is asked between two tries, so no deadline runs and no tab is held meanwhile, and the page is judged afresh. */
async function performAsking(request: ToolCall, caller: Caller, cancellation: AbortSignal): Promise<Block[]> {
  try {
    for (let questions = 0; ; questions += 1) {
      try {
        return await perform(request, caller, cancellation);
      } catch (error) {
        if (!(error instanceof PermissionNeeded) || !caller.permissions || questions >= MAX_QUESTIONS_PER_CALL)
          throw error;
        await caller.permissions.seek(error.need, caller);
      }
    }
  } finally {
    caller.permissions?.endStep();
  }
}

async function perform(request: ToolCall, caller: Caller, cancellation: AbortSignal): Promise<Block[]> {
  // A run's batch goes on to the gate, which refuses it.
  const isStep = caller.permissions?.tabs !== undefined;
  const performStep = caller.permissions ? performAsking : perform;
  if (request.tool === 'batch' && !isStep)
    return runBatch(request.args, (step) => performStep(step, caller, cancellation));
  if (request.tool === 'window' && request.args.action === 'status' && !caller.permissions) return windowStatus(caller);

  const { workspace, session } = caller;
  const { clock, journal, events } = workspace.runtime;
  const began = clock.now();
  const note = (outcome: Block[] | PortholeError) => {
    // Activity is purged with its browser, so with none there is nothing that would ever purge it.
    if (!workspace.model.browser) return;
    const result = outcome instanceof PortholeError ? outcome : { content: outcome };
    const step = stepOf(request, result, { beganAt: began, endedAt: clock.now() });
    journal.noteActivity({ workspace: workspace.id, session, ...activityOf(step) });
  };
  // An agent that has gone on to other work has seen for itself that the person handed back.
  if (request.tool !== 'window' && workspace.control.state.matches({ shared: 'justHandedBack' })) {
    events.send('control', workspace.id, { type: 'handoff.withdrawn' });
  }

  try {
    const blocks = await asCall(caller, request, cancellation, async (call) =>
      dispatch(await permit(request, call), call),
    );
    note(blocks);
    return blocks;
  } catch (error) {
    if (!(error instanceof PermissionNeeded)) note(toPortholeError(error));
    throw error;
  }
}

function dispatch(request: ToolCall, call: Call): Promise<Block[]> {
  if (isPageCall(request)) return usePageTool(request, call);
  switch (request.tool) {
    case 'new_tab':
      return newTab(request.args, call);
    case 'list_tabs':
      return listTabs(call);
    case 'activate_tab':
      return activateTab(request.args, call);
    case 'close_tab':
      return closeTab(request.args, call);
    case 'downloads':
      return listDownloads(request.args, call);
    case 'pick_element':
      return pickElement(request.args, call);
    case 'window':
      return windowAction(request.args, call);
    case 'batch':
      throw new Error('A batch runs as its steps');
  }
}
