import type { InstallState, PanelState } from '../../../protocol/panel-state.ts';
import type { RunBoard } from '../../../protocol/runs.ts';
import type { LiveBrowser, LivePage } from '../../adapters/page/live.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { agentName, focusedSession, isActing, isAsleep, isOpen, waitingFor } from './workspace-state.ts';

const MAX_PROMPT_CHARS = 1_000;

interface Seen {
  browser: LiveBrowser | undefined;
  pages: LivePage[];
  shown: string | undefined;
  failure: string | undefined;
  install: InstallState;
  board: RunBoard;
  handoff: PanelState['handoff'];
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
  const { vm, picker, control, profile, model, browserState } = workspace;
  const { call, tab } = picker.state.context;
  const hasFailed = browserState === 'failed' || (browserState === 'absent' && seen.failure !== undefined);
  const failure = {
    reason: seen.failure ?? 'The browser was not ready in time.',
    pausing: vm.state.matches({ failed: 'backingOff' }),
  };
  const session = focusedSession(workspace);
  const { runs, questions } = seen.board;
  const going = runs.filter(({ id }) => workspace.runs.has(id));
  const clip = (prompt: string | undefined) => prompt?.slice(0, MAX_PROMPT_CHARS);
  return {
    open: isPanelOpen(workspace),
    canOpen: session !== undefined && !isAsleep(session),
    attention: waitingFor(workspace) !== null,
    browser: browserState,
    failure: hasFailed ? failure : undefined,
    install: seen.install,
    isolation: model.browser?.isolation,
    lanAddress: seen.lanAddress,
    tabs: seen.pages.map(({ id, state }) => ({ id, ...state, agents: agentsOn(workspace, id) })),
    shown: seen.shown,
    downloads: seen.browser?.downloads() ?? [],
    control: control.state.matches('shared')
      ? 'shared'
      : control.state.matches({ persons: 'taken' })
        ? 'taken'
        : 'requested',
    handoff: seen.handoff && { ...seen.handoff, prompt: clip(seen.handoff.prompt) },
    pick: picker.state.matches('picking') ? { tab, prompt: clip(picker.promptOf(call)) } : undefined,
    tasks: { runs: going.map(({ id, task }) => ({ id, task })), question: questions[0] },
    isOwnBrowser: !workspace.source.isShownInPanel,
    keepSignedIn: { on: profile.state.context.keep, warning: profile.state.matches('warning') },
  };
}
