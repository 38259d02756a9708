import { setImmediate as nextTurn } from 'node:timers/promises';
import { onAbort } from '../../../protocol/abort.ts';
import type { HostEvent } from '../../../protocol/embedding.ts';
import { activityRecord } from '../../../protocol/journal.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Installation } from '../../vm/installation.ts';
import type { GatewayDeps } from './gateway-deps.ts';
import { workspaceIdIn, workspaceStateOf } from './workspace-state.ts';

type Deliver = (event: HostEvent) => Promise<void> | void;

/** Applies backpressure to a slow listener: stale states are skipped, and calls wait in the journal. */
export async function streamEvents(
  deps: GatewayDeps,
  installation: Installation,
  deliver: Deliver,
  signal: AbortSignal,
): Promise<void> {
  const { workspaces, runtime, runs } = deps.supervisor;
  const byId = new Map<string, Workspace>();
  const find = (id: string) => {
    if (!byId.has(id)) for (const workspace of workspaces.values()) byId.set(workspace.id, workspace);
    return byId.get(id);
  };

  const changed = new Set<string>();
  const lastSent = new Map<string, string>();
  let wake = (): void => undefined;
  const note = (id: string | undefined) => {
    if (id) changed.add(id);
    wake();
  };
  const noteAll = () => workspaces.forEach(({ id }) => note(id));

  async function sendChanges(): Promise<void> {
    for (const id of changed) {
      changed.delete(id);
      const found = find(id);
      const workspace = found && workspaceStateOf(found);
      if (!workspace || lastSent.get(id) === JSON.stringify(workspace)) continue;
      lastSent.set(id, JSON.stringify(workspace));
      await deliver({ type: 'workspace', workspace });
    }
  }

  async function followStates(): Promise<void> {
    while (!signal.aborted) {
      if (changed.size === 0) await new Promise<void>((resolve) => (wake = resolve));
      await nextTurn();
      await sendChanges();
    }
  }

  async function followCalls(): Promise<void> {
    for await (const line of deps.activity(signal)) {
      const { v: _version, ...record } = activityRecord.parse(JSON.parse(line));
      const workspace = find(record.workspace);
      const session = workspace?.sessions.get(record.session)?.name;
      if (session) await deliver({ type: 'call', call: { ...record, workspace: workspace.name, session } });
    }
  }

  const stops = [
    runtime.system.watch((actor) => note(workspaceIdIn(actor))),
    runs.changes.watch(note),
    installation.watch(noteAll),
    onAbort(signal, () => wake()),
  ];
  try {
    noteAll();
    await sendChanges();
    const report = (error: unknown) => signal.aborted || runtime.report('The timeline cannot be read', error);
    await Promise.all([followStates(), followCalls().catch(report)]);
  } finally {
    for (const stop of stops) stop();
  }
}
