// The part of the policy check that holds a run, and any call on the person's own browser, to what the person allows.
import { resolveAddress } from '../../../protocol/address.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import type { Permission } from '../../../protocol/grants.ts';
import { isPageCall, publicName, tools, type ToolCall, type ToolName } from '../../../protocol/tools/catalog.ts';
import type { RunMode } from '../../../protocol/tools/task-tools.ts';
import { parseChord } from '../../../protocol/keys.ts';
import { originOfAddress } from '../../adapters/page/frames/origins.ts';
import { tabNotFound } from '../../tab/refusals.ts';
import { localDialer } from '../../../protocol/transport/dialer.ts';
import { checkBeforeLookup, EgressBlocked } from '../../adapters/egress/egress-policy.ts';
import { destinationOf } from '../../adapters/egress/socks.ts';
import type { Call } from '../context/call.ts';
import type { Permissions, PermissionRequest } from '../context/permissions.ts';
import { notePageReplaced } from '../context/use-tab.ts';

/** They concern the person or the browser as a whole, which are not a run's to direct. */
const NOT_FOR_RUNS: ToolName[] = ['window', 'pick_element', 'batch'];

/** They would reach the person's clipboard or windows. */
const NOT_FOR_OWN_BROWSER: ToolName[] = ['window', 'pick_element', 'clipboard', 'emulate'];

const blocked = (message: string) => new PortholeError('BLOCKED_BY_POLICY', message);

/** What must be granted for a tool. One that needs nothing only reads or scrolls. */
function powerOf(tool: ToolName): Permission | undefined {
  if (tool === 'downloads') return 'download';
  // It reloads the page under another name, or cuts it off from its server.
  if (tool === 'emulate') return 'navigate';
  const { capability } = tools[tool];
  return capability === 'read' || capability === 'manage' || capability === 'scroll' ? undefined : capability;
}

export const isOnOffer = (tool: ToolName, { mode, isOwnBrowser }: { mode: RunMode; isOwnBrowser: boolean }): boolean =>
  !NOT_FOR_RUNS.includes(tool) &&
  !(isOwnBrowser && NOT_FOR_OWN_BROWSER.includes(tool)) &&
  (mode === 'act' || !powerOf(tool));

/**
 * Gives the call as it may run, or throws. Which frame an action lands in is known only when its turn has come, so for
 * those it leaves the call a `judge`, which the page must satisfy before it sends any input.
 */
export async function authorize(request: ToolCall, call: Call): Promise<ToolCall> {
  const { permissions, workspace } = call;
  if (!permissions) throw blocked("Nobody can be asked about this call on the person's own browser. Use browser_run.");
  if (workspace.isOwnBrowser) refuseOnOwnBrowser(request, call, permissions);
  const held = permissions.tabs ? heldToRun(request, permissions) : request;

  const power = powerOf(request.tool);
  if (!power) return held;
  if (permissions.mode !== 'act')
    throw blocked(
      `This run may only read and scroll, so ${publicName(request.tool)} was refused. Answer from what you can read.`,
    );

  const require = (need: PermissionRequest) => permissions.require(need, call);
  call.mayDownload = (origin) => permissions.allows({ power: 'download', origin }, call);
  if (held.tool === 'navigate' || held.tool === 'new_tab') {
    const url = destination(held.args.url ?? 'about:blank', call);
    require({ power, origin: originOfAddress(url.href), subject: quoted(url.href) });
  } else if (isPageCall(held)) {
    const subject = held.tool === 'evaluate' ? quoted(held.args.expression) : undefined;
    call.checkTarget = ({ origin, label, also }) => {
      require({ power, origin, subject: subject ?? label ?? publicName(held.tool) });
      if (also) require({ power: also, origin, subject: label });
    };
  } else {
    const origin = await originOfTab(held.tool === 'close_tab' ? held.args.id : undefined, call);
    require({ power, origin, subject: publicName(held.tool) });
  }
  return held;
}

const quoted = (words: string) => JSON.stringify(words.length > 300 ? `${words.slice(0, 300)}…` : words).toWellFormed();

/** A run stays on its own tabs, and writes no file. */
function heldToRun(request: ToolCall, { tabs }: Permissions): ToolCall {
  if (!tabs || NOT_FOR_RUNS.includes(request.tool))
    throw blocked(`A run cannot use ${publicName(request.tool)}. Use the tools that you were given.`);
  if (request.tool === 'screenshot' && request.args.path) throw blocked('A run cannot save files. Leave out path.');
  const { args } = request;
  const tab = ('id' in args ? args.id : 'tab' in args ? args.tab : undefined) ?? tabs.current;
  if (!tabs.reaches(tab)) throw tabNotFound(tab, "is not one of this run's");
  if (request.tool === 'close_tab' && tab === tabs.first)
    throw blocked('A run cannot close the tab that it began on. Leave it open.');
  if (!isPageCall(request)) return request;
  const pinned = structuredClone(request);
  pinned.args.tab = tab;
  return pinned;
}

function refuseOnOwnBrowser(request: ToolCall, call: Call, permissions: Permissions): void {
  const { workspace, project } = call;
  if (!permissions.tabs) {
    if (!workspace.runtime.delegation.savedFor(project).ownBrowserTools) {
      throw blocked(
        `Browser tools are off in the person's own browser. Use browser_run, or ask them to run: porthole config set ownBrowserTools true`,
      );
    }
    // The person's pages outlive our link to them, so none is ever lost.
    notePageReplaced(call);
  }
  if (NOT_FOR_OWN_BROWSER.includes(request.tool))
    throw blocked(`${publicName(request.tool)} is not offered in the person's own browser. Go on without it.`);
  if (pastes(request)) throw blocked("That would paste from the person's clipboard. Type the text instead.");
}

function pastes({ tool, args }: ToolCall): boolean {
  if (tool === 'click') return args.button === 'middle';
  if (tool !== 'press_key') return false;
  const { modifiers, key } = parseChord(args.key);
  const isShortcut = modifiers.includes('Control') || modifiers.includes('Meta');
  return (isShortcut && key.key.toLowerCase() === 'v') || ['Insert', 'Paste'].includes(key.key);
}

function destination(typed: string, { settings, workspace, project }: Call): URL {
  const url = resolveAddress(typed, settings.searchUrl);
  if (url.href === 'about:blank' || (url.protocol === 'file:' && !workspace.isOwnBrowser)) return url;
  // A `data:` page is a script by another name.
  if (!['http:', 'https:'].includes(url.protocol))
    throw blocked(`A ${url.protocol.slice(0, 40)} address cannot be opened here. Use an http or https one.`);
  if (!workspace.isOwnBrowser) return url;

  // The person's browser has no proxy of ours, so only the address itself can be judged.
  const { runtime } = workspace;
  const rules = { ...runtime.rulesFor?.(project), network: settings.network, isOwnPort: runtime.isOwnPort };
  try {
    checkBeforeLookup(destinationOf(url), { ...rules, dialer: localDialer });
    return url;
  } catch (error) {
    throw error instanceof EgressBlocked
      ? blocked(`${url.origin} may not be opened: ${error.message}. Go on without it.`)
      : error;
  }
}

async function originOfTab(named: string | undefined, { workspace, permissions, session }: Call): Promise<string> {
  const tab = named ?? permissions?.tabs?.current ?? workspace.model.sessions[session]?.tab ?? '';
  const page = workspace.runtime.browsers.get(workspace.model.browser?.id ?? null)?.tabs.get(tab);
  if (!page) throw tabNotFound(tab);
  if (named && page.isBorrowed) throw blocked("That tab is the person's. Leave it open.");
  return originOfAddress((await page.describe()).url);
}
