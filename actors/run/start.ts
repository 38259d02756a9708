import { PortholeError } from '../../protocol/errors.ts';
import { isRemote } from '../../protocol/remote.ts';
import type { ModelSettings } from '../../protocol/settings.ts';
import { idOf } from '../../protocol/config/ids.ts';
import { asCall, type Call, type Caller } from '../calls/context/call.ts';
import { useBrowser } from '../calls/context/use-browser.ts';
import { borrowSelectedTab, notePageReplaced, useTab } from '../calls/context/use-tab.ts';
import { tabNotFound } from '../tab/refusals.ts';
import { briefingFor, type Order } from './briefing.ts';
import { askerOf } from '../workspace/questions.ts';
import { RunRecord } from './record.ts';
import { Run, type RunOptions } from './run.ts';

const MAX_LIVE_RUNS = 10;

export type Perform = RunOptions['perform'];

export const ownerOf = ({ project }: Caller): string => idOf('w', project);

/**
 * An agent on this machine brings its own model. A far one can name none, as the host would then call any address for
 * it, and it gets the person's only if they have saved one and said so.
 */
export function modelOf({ project, model, workspace }: Caller): ModelSettings {
  const saved = isRemote(project) ? workspace.runtime.delegation.savedFor(project) : undefined;
  const settings = saved ? saved.lendModel && saved : model;
  if (settings && settings.model) return settings;
  throw new PortholeError(
    'MODEL_NOT_CONFIGURED',
    saved
      ? `An agent on another machine can use only a model that the person lends it. On the browser's machine, they save model and modelUrl with "porthole config set", and run: porthole config set lendModel true --workspace ${JSON.stringify(project)}`
      : 'Task tools need a model. Ask the person to set PORTHOLE_MODEL, PORTHOLE_MODEL_URL (such as http://localhost:1234/v1; none for a Claude model) and, if it needs one, PORTHOLE_MODEL_KEY for this MCP server, and to start it again.',
  );
}

export async function startRun(
  order: Order & { tab?: string },
  caller: Caller,
  cancellation: AbortSignal,
  perform: Perform,
): Promise<RunRecord> {
  const { workspace } = caller;
  const { delegation, runs, newId } = workspace.runtime;
  const { mode, task, schema } = order;
  const extraction = schema && (await delegation.compile(schema));
  const conversation = await delegation.converse(modelOf(caller), briefingFor(order, workspace.isOwnBrowser));

  // Finding the tab is the work of `browser_window`'s "open", and gets as long.
  return asCall(caller, { tool: 'window', args: { action: 'open' } }, cancellation, (call) =>
    onTabFor(order, call, (tab) => {
      const { browser, tabs } = workspace.model;
      call.signal.throwIfAborted();
      if (!browser || !tabs.some(({ id }) => id === tab)) throw tabNotFound(tab, 'has just closed');
      requireRoom(tab, caller);
      const record = new RunRecord(newId('r', 10), ownerOf(caller));
      runs.add(record, { workspace: workspace.id, asker: askerOf(caller), task, mode });
      const spec = { isolation: browser.isolation, network: browser.network };
      new Run({ caller, record, mode, tab, spec, conversation, extraction, perform });
      runs.changed(workspace.id);
      return record;
    }),
  );
}

/** A run that can navigate needs no earlier page. One that only reads does, and is never started on a blank one. */
function onTabFor({ tab, mode }: Order & { tab?: string }, call: Call, begin: (tab: string) => RunRecord) {
  if (call.workspace.isOwnBrowser && !tab)
    return useBrowser(call, {}, async (lease) => begin(await borrowSelectedTab(call, lease)));
  const opensPage = mode === 'act' && !tab;
  return useTab(call, { tab, opensPage }, (page) => {
    if (opensPage) notePageReplaced(call);
    return Promise.resolve(begin(page.id));
  });
}

function requireRoom(tab: string, caller: Caller): void {
  const { runs } = caller.workspace.runtime;
  const own = runs.of(ownerOf(caller)).filter(({ isOver }) => !isOver);
  const [busy] = [...runs.live].find(([, run]) => run.tabs.holds(tab)) ?? [];
  if (busy) {
    const advice = own.some(({ id }) => id === busy)
      ? `Wait for run ${busy} with browser_status, or end it with browser_abort.`
      : "It is another workspace's: try again when it has ended.";
    throw new PortholeError('TAB_BUSY', `Tab ${tab} has a run already. ${advice}`);
  }
  if (own.length >= MAX_LIVE_RUNS)
    throw new PortholeError('LIMIT_REACHED', `${MAX_LIVE_RUNS} runs are going. Wait for one, or use browser_abort.`);
}
