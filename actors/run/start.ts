import { idOf } from '../../protocol/config/ids.ts';
import type { Deadline } from '../../protocol/deadline.ts';
import { PortholeError } from '../../protocol/errors.ts';
import { isRemote } from '../../protocol/remote.ts';
import type { ModelSettings } from '../../protocol/settings.ts';
import type { Delegation } from '../adapters/model/delegation.ts';
import { withCall, type Call, type Caller } from '../calls/context/call.ts';
import { askerOf } from '../calls/context/permissions.ts';
import { useBrowser } from '../calls/context/use-browser.ts';
import { notePageReplaced, useTab } from '../calls/context/use-tab.ts';
import { tabNotFound } from '../tab/refusals.ts';
import { briefingFor, type TaskSpec } from './briefing.ts';
import { RunRecord } from './record.ts';
import { RunTabs } from './run-tabs.ts';
import { Run } from './run.ts';
import type { Runs } from './runs.ts';

const MAX_LIVE_RUNS = 10;

/** What the task tools need of the host. */
export interface TaskDeps {
  runs: Runs;
  models: Pick<Delegation, 'converse' | 'compile' | 'checkModel'>;
}

export const ownerOf = ({ project }: Pick<Caller, 'project'>): string => idOf('w', project.name);

/**
 * A local agent brings its own model. A remote agent may not name one, as the host would then call any address for it;
 * it gets the person's saved model, and only with `lendModel`.
 */
export function modelOf({ project, model }: Pick<Caller, 'project' | 'model'>): ModelSettings {
  const saved = isRemote(project.name) ? project.savedSettings() : undefined;
  const settings = saved ? saved.lendModel && saved : model;
  if (settings && settings.model) return settings;
  throw new PortholeError(
    'MODEL_NOT_CONFIGURED',
    saved
      ? `An agent on another machine can use only a model that the person lends it. On the browser's machine, they save model and modelUrl with "porthole config set", and run: porthole config set lendModel true --workspace ${JSON.stringify(project.name)}`
      : 'Task tools need a model. Ask the person to save model, modelUrl (such as http://localhost:1234/v1; none for a Claude model) and any modelKey with "porthole config set", or to set PORTHOLE_MODEL, PORTHOLE_MODEL_URL and PORTHOLE_MODEL_KEY. An MCP server reads them as it starts, so restart it.',
  );
}

export async function startRun(
  task: TaskSpec & { tab?: string },
  caller: Caller,
  deadline: Deadline,
  { runs, models }: TaskDeps,
): Promise<RunRecord> {
  const { workspace } = caller;
  const { mode } = task;
  const extraction = task.schema && (await models.compile(task.schema));
  const conversation = await models.converse(modelOf(caller), briefingFor(task, workspace.source));

  // Finding the tab is the same work as `browser_window`'s "open", so it gets the same deadline.
  return withCall(caller, { tool: 'window', args: { action: 'open' } }, deadline, (call) =>
    withFirstTab(task, call, (tab) => {
      const { browser, tabs } = workspace.model;
      call.deadline.signal.throwIfAborted();
      if (!browser || !tabs.some(({ id }) => id === tab)) throw tabNotFound(tab, 'has just closed');
      requireRoom(tab, caller, runs);
      const record = new RunRecord(workspace.runtime.newId('r', 10), ownerOf(caller));
      runs.add(record, { workspace: workspace.id, asker: askerOf(caller), task: task.task, mode });
      const onChanged = () => runs.changes.emit(workspace.id);
      const run = new Run({
        ...{ caller, record, mode, conversation, extraction, onChanged },
        tabs: new RunTabs(workspace, tab, (other) => runs.holderOf(other) !== undefined),
        spec: { isolation: browser.isolation, network: browser.network },
        onEnded: () => runs.end(record.id),
      });
      runs.live.set(record.id, run);
      onChanged();
      return record;
    }),
  );
}

/** A run that can navigate needs no earlier page. A run that only reads does, so it never starts on a blank one. */
function withFirstTab({ tab, mode }: TaskSpec & { tab?: string }, call: Call, begin: (tab: string) => RunRecord) {
  const { source, runtime } = call.workspace;
  const { borrowSelectedTab } = source;
  if (borrowSelectedTab && !tab) {
    return useBrowser(call, {}, async ({ pages }) => {
      const { id } = await borrowSelectedTab(pages);
      await runtime.events.flush();
      return begin(id);
    });
  }
  const opensPage = mode === 'act' && !tab;
  return useTab(call, { tab, opensPage }, (page) => {
    if (opensPage) notePageReplaced(call);
    return Promise.resolve(begin(page.id));
  });
}

function requireRoom(tab: string, caller: Caller, runs: Runs): void {
  const own = runs.of(ownerOf(caller)).filter(({ isOver }) => !isOver);
  const busy = runs.holderOf(tab);
  if (busy) {
    const advice = own.some(({ id }) => id === busy)
      ? `Wait for run ${busy} with browser_status, or end it with browser_abort.`
      : "It is another workspace's: try again when it has ended.";
    throw new PortholeError('TAB_BUSY', `Tab ${tab} has a run already. ${advice}`);
  }
  if (own.length >= MAX_LIVE_RUNS)
    throw new PortholeError('LIMIT_REACHED', `${MAX_LIVE_RUNS} runs are going. Wait for one, or use browser_abort.`);
}
