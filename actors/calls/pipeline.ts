// The way of a tool call through the host: parse, check the policy, run, redact, record.
import type { Deadline } from '../../protocol/deadline.ts';
import { PortholeError, toPortholeError, type ErrorCode } from '../../protocol/errors.ts';
import type { Redactor } from '../../protocol/redaction/redactor.ts';
import { failure, text, type Block, type ToolOutput, type ToolResult } from '../../protocol/result.ts';
import {
  isBrowserCall,
  isPageCall,
  isWebCall,
  parseAnyCall,
  tools,
  type AnyCall,
  type ToolCall,
} from '../../protocol/tools/catalog.ts';
import type { TaskCall } from '../../protocol/tools/task-tools.ts';
import { formatChange } from '../adapters/page/text/effect-text.ts';
import { withinBound } from './bound.ts';
import { withCall, type Call, type Caller } from './context/call.ts';
import { PermissionNeeded, permissionsForCall } from './context/permissions.ts';
import { currentTabOf, queuePageTool, useTab } from './context/use-tab.ts';
import { takeNews } from './news.ts';
import { withNotes } from './notes.ts';
import { takeNotices } from './notices.ts';
import { permit } from './policy/permit.ts';
import { withRedactor } from './redaction.ts';
import { asStep, parseOrRecord } from './context/step.ts';
import { activityOf, type Activity } from './timeline.ts';
import { runBatch } from './tools/batch.ts';
import { pickElement } from './tools/person-tools.ts';
import { activateTab, closeTab, listDownloads, listTabs, newTab } from './tools/tab-tools.ts';
import { windowAction, windowStatus } from './tools/window-tool.ts';

/** Bounds the questions for a page that keeps moving the target of a call to another origin. */
const MAX_QUESTIONS_PER_CALL = 6;

/** These read the steps, or can close a page that is still working out one's details. */
const NEED_WHOLE_STEPS: ToolCall['tool'][] = ['record', 'window', 'close_tab'];

/** A browser tool's output, and the activity stream's record of it. `content` and `activity` are redacted. */
interface Performed extends ToolOutput {
  activity: Activity;
}

export interface AnsweredCall {
  tookMs: number;
  error?: ErrorCode;
}

export interface PipelineHooks {
  runTaskTool(request: TaskCall, caller: Caller, deadline: Deadline): Promise<Block[]>;
  /** Called once for each call of an agent, when it has been answered. */
  onAnswered: (call: AnsweredCall) => void;
}

/** Answers one call of an agent. Never rejects. The reply ends with any notice, news and note that the session has not had yet. */
export async function handleToolCall(
  { tool, args }: { tool: string; args?: unknown },
  agent: Caller,
  deadline: Deadline,
  hooks: PipelineHooks,
): Promise<ToolResult> {
  const caller: Caller = { ...agent, pagesUsed: new Set() };
  const { clock, report } = caller.workspace.runtime;
  const beganAt = clock.now();
  let request: AnyCall | undefined;
  let result: ToolResult;
  let errorCode: ErrorCode | undefined;
  try {
    request = parseOrRecord(caller, tool, () => parseAnyCall(tool, args));
    if (caller.workspace.profile.followSetting()) await caller.workspace.runtime.events.flush();
    result = { content: await route(request, caller, deadline, hooks) };
  } catch (error) {
    const { code, message, cause } = toPortholeError(error);
    if (code === 'INTERNAL_ERROR') report('A call failed in a way that was not foreseen', cause ?? error);
    result = failure(error);
    errorCode = code;
    if (caller.details) caller.details.error = { code, message };
  }
  hooks.onAnswered({ tookMs: clock.now() - beganAt, error: errorCode });
  // Nobody reads the reply to a cancelled call, so notices, news and notes are kept for the next.
  const isCancelled = () => deadline.signal.aborted;
  if (isCancelled()) return result;
  const notices = request ? takeNotices(request, caller) : [];
  const content = withinBound([...result.content, ...notices.map(text)], caller.settings.maxResultBytes);
  content.push(...(await takeNews(caller, content)));
  return isCancelled() ? result : { ...result, content: withNotes(content, caller) };
}

async function route(request: AnyCall, caller: Caller, deadline: Deadline, hooks: PipelineHooks): Promise<Block[]> {
  if (!isBrowserCall(request)) {
    const { content } = await asStep(request, caller, (stepping) =>
      withRedactor(caller.workspace, async (redactor) => {
        const blocks = isWebCall(request)
          ? await (await import('./tools/web-tools.ts')).runWebTool(request, stepping, deadline, redactor)
          : await hooks.runTaskTool(request, stepping, deadline);
        return { content: redactor().reply(blocks, tools[request.tool].output) };
      }),
    );
    return content;
  }
  const permissions = caller.workspace.source.needsApproval ? permissionsForCall(caller, deadline) : undefined;
  const run = async (step: ToolCall) => (await runBrowserTool(step, { ...caller, permissions }, deadline)).content;
  return request.tool === 'batch' ? runBatch(request.args, caller, run) : run(request);
}

/** Runs one browser tool as a step, for an agent or a task. */
export const runBrowserTool = (request: ToolCall, caller: Caller, deadline: Deadline): Promise<Performed> =>
  asStep(request, caller, (stepping) => attemptUntilPermitted(request, stepping, deadline));

/**
 * When a call needs a permission, the person is asked between two attempts, so that no tab is held and no timeout runs
 * meanwhile, and the page is checked afresh.
 */
async function attemptUntilPermitted(request: ToolCall, caller: Caller, deadline: Deadline): Promise<Performed> {
  const { permissions } = caller;
  try {
    for (let questions = 0; ; questions += 1) {
      try {
        return await withRedactor(caller.workspace, (redactor) => attempt(request, caller, deadline, redactor));
      } catch (error) {
        if (!(error instanceof PermissionNeeded) || !permissions || questions >= MAX_QUESTIONS_PER_CALL) throw error;
        await permissions.ask(
          error.request,
          ('tab' in request.args ? request.args.tab : undefined) ?? currentTabOf(caller),
        );
      }
    }
  } finally {
    permissions?.endStep();
  }
}

async function attempt(
  request: ToolCall,
  caller: Caller,
  deadline: Deadline,
  redactor: () => Redactor,
): Promise<Performed> {
  const { workspace, session } = caller;
  const { clock, journal } = workspace.runtime;
  const beganAt = clock.now();
  const activityFor = (result: ToolOutput | PortholeError) =>
    activityOf(request, result, clock.now() - beganAt, redactor());
  const replyFor = ({ content, effect }: ToolOutput) =>
    redactor().reply(content, tools[request.tool].output, effect?.diff?.lines.map(formatChange));
  const record = (activity: Activity) => {
    // Activity is purged with its browser, so without a browser nothing would ever purge it.
    if (workspace.model.browser) journal.noteActivity({ workspace: workspace.id, session, ...activity });
    return activity;
  };
  if (request.tool === 'window' && request.args.action === 'status' && !caller.permissions) {
    const status = await windowStatus(caller);
    return { content: replyFor(status), activity: activityFor(status) };
  }
  if (request.tool !== 'window') workspace.handoffs.forgetOutcome(session);

  try {
    const output = await withCall(caller, request, deadline, async (call) =>
      dispatch(await permit(request, call), call),
    );
    return { ...output, content: replyFor(output), activity: record(activityFor(output)) };
  } catch (error) {
    if (!(error instanceof PermissionNeeded)) record(activityFor(toPortholeError(error)));
    throw error;
  }
}

async function dispatch(request: ToolCall, call: Call): Promise<ToolOutput> {
  if (isPageCall(request)) {
    const which = { tab: request.args.tab, opensPage: request.tool === 'navigate' };
    return useTab(call, which, (page) => queuePageTool(request, page.id, call));
  }
  if (NEED_WHOLE_STEPS.includes(request.tool)) await call.deadline.race(call.workspace.steps.amended());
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
    case 'route':
      return import('./tools/route-tool.ts').then((tool) => tool.route(request.args, call));
    case 'storage':
      return import('./tools/storage-tool.ts').then((tool) => tool.storage(request.args, call));
    case 'pick_element':
      return pickElement(request.args, call);
    case 'window':
      return windowAction(request.args, call);
    case 'record':
      return import('./tools/record-tool.ts').then(({ record }) => record(request.args, call));
    case 'batch':
      throw new Error('A batch runs as its steps');
  }
}
