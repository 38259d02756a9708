import type { InstallState, PanelState } from '../../../protocol/panel-state.ts';
import type { RunBoard } from '../../../protocol/runs.ts';
import type { LiveBrowser, LivePage } from '../../adapters/page/live.ts';
import { isTaken } from '../../control/control.ts';
import { isActing, isAsleep, isOpen } from '../../workspace/following.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { notesOf } from './panel-notes.ts';
import { requestsOf } from './panel-requests.ts';
import { agentName, focusedSession, waitingFor } from './workspace-state.ts';

interface Seen {
  browser: LiveBrowser | undefined;
  pages: LivePage[];
  shown: string | undefined;
  install: InstallState;
  board: RunBoard;
  grants: PanelState['grants'];
  lanAddress: string | undefined;
}

export function isPanelOpen(workspace: Workspace): boolean {
  const session = focusedSession(workspace);
  return session !== undefined && isOpen(session) && !isAsleep(session);
}

function agentsOn(workspace: Workspace, tab: string): string[] {
  return Object.entries(workspace.model.sessions)
    .filter(([id, session]) => session.tab === tab && isActing(workspace, id))
    .map(([id]) => agentName(workspace, id));
}

/** What a panel shows, as a projection of the workspace's charts and pages. */
export function panelStateOf(workspace: Workspace, seen: Seen): PanelState {
  const { vm, control, profile, model, browserState } = workspace;
  const reason = vm.startFailure();
  const hasFailed = browserState === 'failed' || (browserState === 'absent' && reason !== undefined);
  const failure = {
    reason: reason ?? 'The browser was not ready in time.',
    pausing: vm.state.matches({ failed: 'backingOff' }),
  };
  const session = focusedSession(workspace);
  const { question, ...requests } = requestsOf(workspace);
  const runs = seen.board.runs.flatMap(({ id, task }) => {
    const run = workspace.runs.get(id);
    return run ? { id, task, paused: run.isPaused } : [];
  });
  const isAskedHere = requests.handoff && control.state.matches('persons');
  return {
    open: isPanelOpen(workspace),
    canOpen: session !== undefined && !isAsleep(session),
    attention: waitingFor(workspace) !== null,
    browser: browserState,
    failure: hasFailed ? failure : undefined,
    closed: workspace.closedBrowsers.offer(seen.pages.map(({ state }) => state.url)),
    install: seen.install,
    isolation: model.browser?.isolation,
    fallbackReason: workspace.fallbackReason(),
    lanAddress: seen.lanAddress,
    tabs: seen.pages.map(({ id, state }) => ({ id, ...state, agents: agentsOn(workspace, id) })),
    shown: seen.shown,
    isRecorded: seen.shown !== undefined && workspace.recordings.sessionRecording(seen.shown) !== undefined,
    canReopenTab: workspace.tabStrip.hasClosedTab,
    downloads: seen.browser?.downloads() ?? [],
    control: isTaken(control) ? 'taken' : isAskedHere ? 'requested' : 'shared',
    controlLapsed: control.state.matches({ shared: 'lapsed' }),
    ...requests,
    ...notesOf(workspace),
    grants: seen.grants,
    tasks: { runs, question },
    isOwnBrowser: !workspace.source.isShownInPanel,
    keepSignedIn: { on: profile.state.context.keep, warning: profile.state.matches('warning') },
  };
}
