// Holds the steps of a task, and any call in the person's own browser, to what the person allows.
import { resolveAddress } from '../../../protocol/address.ts';
import { blockedByPolicy } from '../../../protocol/errors.ts';
import { quote } from '../../../protocol/quote.ts';
import { MASKED } from '../../../protocol/redaction/spans.ts';
import type { RunMode } from '../../../protocol/runs.ts';
import {
  addressOf,
  browserToolOf,
  isPageCall,
  publicName,
  type BrowserToolName,
  type ToolCall,
} from '../../../protocol/tools/catalog.ts';
import type { Rule } from '../../../protocol/tools/definition.ts';
import { originOfAddress } from '../../adapters/page/frames/origins.ts';
import type { BrowserSource } from '../../adapters/source/source.ts';
import { tabNotFound } from '../../tab/refusals.ts';
import type { Call, TaskTabs } from '../context/call.ts';
import type { Permissions } from '../context/permissions.ts';
import { currentTabOf, notePageReplaced } from '../context/use-tab.ts';

const MAX_SUBJECT_CHARS = 300;

/** Whether a task's model is told of this tool. */
export function isOfferedToTask(tool: BrowserToolName, mode: RunMode, source: Pick<BrowserSource, 'ruleIn'>): boolean {
  const { policy } = browserToolOf(tool);
  const isAllowed = policy.inTask !== 'refused' && source.ruleIn(policy) !== 'refused';
  return isAllowed && (mode === 'act' || policy.permission === 'none');
}

/**
 * Returns the call as it may run, or throws. The frame that an action lands in is known only in the action's turn, so
 * this sets the call's `checkTarget`, which the page runs before it sends any input.
 */
export async function authorize(asked: ToolCall, call: Call, permissions: Permissions): Promise<ToolCall> {
  const { policy } = browserToolOf(asked.tool);
  const name = publicName(asked.tool);
  if (!call.task) admitDirectCall(call);
  const notOffered = `${name} is not offered in the person's own browser. Go on without it.`;
  enforce(call.workspace.source.ruleIn(policy), asked, notOffered);
  if (call.task) enforce(policy.inTask, asked, `A run cannot use ${name}. Use the tools that you were given.`);
  const request = call.task ? confineToTabs(asked, call.task) : asked;

  const { permission } = policy;
  if (permission === 'none') return request;
  if (permissions.mode !== 'act')
    throw blockedByPolicy(`This run may only read and scroll, so ${name} was refused. Answer from what you can read.`);

  call.mayDownload = (origin) => permissions.allows({ permission: 'download', origin });
  switch (policy.origin) {
    case 'url': {
      const { href } = checkedAddress(addressOf(request) ?? 'about:blank', call);
      permissions.require({ permission, origin: originOfAddress(href), subject: quote(href, MAX_SUBJECT_CHARS) });
      break;
    }
    case 'frame': {
      const script = 'expression' in request.args ? quote(request.args.expression, MAX_SUBJECT_CHARS) : undefined;
      call.checkTarget = ({ origin, label, isSecret, also }) => {
        if (label) call.onElement?.(label);
        permissions.require({ permission, origin, subject: script ?? `${label ?? name}${inputOf(request, isSecret)}` });
        if (also) permissions.require({ permission: also, origin, subject: label });
      };
      break;
    }
    case 'tab':
      permissions.require({ permission, origin: await originOfTab(request, call), subject: name });
  }
  return request;
}

/** What the call would type, to follow the element's name in a question. */
function inputOf({ tool, args }: ToolCall, isSecret = false): string {
  const typed =
    tool === 'fill' ? args.value : tool === 'type' ? args.text : tool === 'press_key' ? args.key : undefined;
  if (typed === undefined) return '';
  return `, with the ${tool === 'press_key' ? 'key' : 'text'} ${isSecret ? MASKED : quote(typed, MAX_SUBJECT_CHARS)}`;
}

function enforce(rule: Rule<ToolCall['args']>, { args }: ToolCall, ifRefused: string): void {
  const refusal = rule === 'allowed' ? undefined : rule === 'refused' ? ifRefused : rule.refusalFor(args);
  if (refusal) throw blockedByPolicy(refusal);
}

/** For a call that an agent makes itself in the person's own browser. */
function admitDirectCall(call: Call): void {
  if (!call.project.savedSettings().ownBrowserTools) {
    throw blockedByPolicy(
      `Browser tools are off in the person's own browser. Use browser_run, or ask them to run: porthole config set ownBrowserTools true`,
    );
  }
  if (call.workspace.source.keepsPagesOpen) notePageReplaced(call);
}

/** Keeps a run on its own tabs. A page tool is pinned to the run's current tab, which is not its session's. */
function confineToTabs(request: ToolCall, tabs: TaskTabs): ToolCall {
  const { args } = request;
  const tab = ('id' in args ? args.id : 'tab' in args ? args.tab : undefined) ?? tabs.current;
  if (!tabs.reaches(tab)) throw tabNotFound(tab, "is not one of this run's");
  if (request.tool === 'close_tab' && tab === tabs.first)
    throw blockedByPolicy('A run cannot close the tab that it began on. Leave it open.');
  if (!isPageCall(request)) return request;
  const pinned = structuredClone(request);
  pinned.args.tab = tab;
  return pinned;
}

function checkedAddress(typed: string, { settings, workspace, project }: Call): URL {
  const url = resolveAddress(typed, settings.searchUrl);
  if (url.href === 'about:blank') return url;
  // A `data:` page can run any script.
  if (!['http:', 'https:', 'file:'].includes(url.protocol))
    throw blockedByPolicy(`A ${url.protocol.slice(0, 40)} address cannot be opened here. Use an http or https one.`);
  workspace.source.checkAddress?.(url, { ...project.networkRules, network: settings.network });
  return url;
}

async function originOfTab({ args }: ToolCall, call: Call): Promise<string> {
  const named = 'id' in args ? args.id : undefined;
  const tab = named ?? currentTabOf(call) ?? '';
  const page = call.workspace.browser?.tabs.get(tab);
  if (!page) throw tabNotFound(tab);
  if (named && page.isBorrowed) throw blockedByPolicy("That tab is the person's. Leave it open.");
  return originOfAddress((await page.describe()).url);
}
