// The tools in which an agent asks something of the person.
import { ignore } from '../../../protocol/abort.ts';
import { PortholeError, type ErrorCode } from '../../../protocol/errors.ts';
import { text, type ToolOutput } from '../../../protocol/result.ts';
import type { StepResult } from '../../../protocol/steps.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import type { HandoffOutcome } from '../../control/handoffs.ts';
import { pickCancelled } from '../../picker/picker.ts';
import { until } from '../../runtime/listeners.ts';
import { personHasControl, tabNotFound } from '../../tab/refusals.ts';
import type { Call } from '../context/call.ts';
import { useTab } from '../context/use-tab.ts';
import { bringWindow, hasViewer } from '../context/window.ts';

/** Long enough for a viewer that is reconnecting, or being opened. */
const VIEWER_WAIT_MS = 3_000;

/** Returns how long it waited for a window to open. */
async function requireViewer(call: Call, code: ErrorCode): Promise<number> {
  const { workspace, deadline } = call;
  const { presence, app, runtime } = workspace;
  const isWatched = () => hasViewer(workspace);
  const beganAt = runtime.clock.now();
  bringWindow(call);
  if (app.opening && !isWatched()) await deadline.race(app.opening);
  const windowMs = runtime.clock.now() - beganAt;
  const waitMs = Math.min(VIEWER_WAIT_MS, runtime.timings.pickMs);
  if (!isWatched()) await deadline.waitAtMost(waitMs, ({ signal }) => until(presence, isWatched, signal));
  if (isWatched()) return windowMs;
  throw new PortholeError(
    code,
    'Nobody has the panel open. Ask the person to run "porthole open" in the project folder, then call again.',
  );
}

export function pickElement({ tab, prompt }: WorkspaceArgs<'pick_element'>, call: Call): Promise<ToolOutput> {
  const { workspace, id, session, deadline } = call;
  const { picker, notes, attention } = workspace;
  return useTab(call, { tab }, async (page) => {
    call.letNextIn();
    const isAnswering = picker.state.matches('marking') && notes.draft?.asker === session;
    if (isAnswering || notes.waitingFor(session).length > 0) return untilNote(call);
    await requireViewer(call, 'PICK_CANCELLED');
    if (workspace.control.state.context.tabs.includes(page.id)) throw personHasControl();
    const mark = await untilTurnToPick(page.id, prompt, call)
      .then(() => picker.pick(id, { page, session, deadline }))
      .finally(() => attention.withdraw(id));
    if (!mark) return untilNote(call);
    const { label, lines, styles = [], picture } = mark;
    const description = text([`The person picked ${label}.`, ...lines, ...styles].join('\n'));
    return { content: [description, ...(picture ? [picture] : [])], result: { kind: 'pick', element: label } };
  });
}

/** Waits for the note that the person writes in place of a pick. It is then delivered as any note is. */
async function untilNote({ workspace: { notes, picker, runtime }, session, deadline }: Call): Promise<ToolOutput> {
  const isSent = () => notes.waitingFor(session).length > 0;
  const isOver = () => isSent() || !picker.state.matches('marking');
  await deadline.waitAtMost(runtime.timings.pickMs, ({ signal }) => until(picker, isOver, signal));
  if (isSent())
    return {
      content: [text('The person has written you a note, which follows. If it does not answer you, call again.')],
    };
  if (isOver()) throw pickCancelled('The person began a note instead, and did not send it to you');
  const advice =
    'It comes with your next reply once it is sent: go on, or call browser_pick_element again to wait for it.';
  throw new PortholeError('PICK_CANCELLED', `The person is still writing you a note. ${advice}`);
}

function untilTurnToPick(tab: string, prompt: string | undefined, call: Call): Promise<void> {
  const { workspace, session, id, deadline } = call;
  const busy = `The person was busy for ${workspace.runtime.timings.pickMs / 1000} s, and did not start the pick`;
  let stopWatching: () => void = ignore;
  const turn = new Promise<void>((start, reject) => {
    const checkTab = () =>
      workspace.model.tabs.some((open) => open.id === tab)
        ? undefined
        : reject(pickCancelled('The tab went before the person clicked'));
    stopWatching = workspace.watch(checkTab);
    checkTab();
    const finish = () => reject(pickCancelled(busy));
    workspace.attention.ask({ request: id, kind: 'pick', tab, session, prompt, start, finish });
  });
  return deadline.race(turn).finally(() => stopWatching());
}

type Ending = Extract<StepResult, { kind: 'handoff' }>['ending'];

const ENDINGS: Record<HandoffOutcome['ending'], Ending> = {
  handedBack: 'handedBack',
  lapsed: 'left',
  expired: 'left',
  tabGone: 'tabGone',
};

const WORDS: Record<Ending, string> = {
  handedBack: 'handed back',
  waiting: 'waiting',
  left: 'the person left',
  tabGone: 'the tab closed',
};

/** `fields` are added to the window's status. */
const endedAs = (ending: Ending, fields: object) =>
  ({ result: { kind: 'handoff', ending }, fields: { handoff: WORDS[ending], ...fields } }) as const;

/** Says where the person ended up, and never what they typed. */
export function handOff(prompt: string | undefined, call: Call): Promise<{ result: StepResult; fields: object }> {
  const { workspace, session, deadline } = call;
  const { handoffs, control, runtime } = workspace;
  return useTab(call, {}, async (page) => {
    call.letNextIn();
    const isNew = !handoffs.has(session) && control.state.matches('shared');
    const windowMs = isNew ? await requireViewer(call, 'CLIENT_DISCONNECTED') : 0;
    if (!workspace.model.tabs.some(({ id }) => id === page.id)) throw tabNotFound(page.id, 'has just closed');
    // Many clients give up on a call after a minute, so the wait for the window comes out of this one.
    const { handoffMs } = runtime.timings;
    const outcome = await deadline.waitAtMost(Math.max(handoffMs - windowMs, handoffMs / 2), ({ signal }) =>
      handoffs.wait(session, page.id, prompt, signal),
    );
    if (!outcome)
      return endedAs('waiting', { next: 'The person has not handed back yet. Call handoff again to wait on.' });

    await runtime.events.flush();
    const ended = workspace.browser?.tabs.get(outcome.tab);
    // The person may still be typing there, if it was the agent that withdrew.
    if (!ended || (outcome.ending !== 'handedBack' && control.state.context.tabs.includes(ended.id)))
      return endedAs(ENDINGS[outcome.ending], { tab: ended?.id });
    const { title, url } = await ended.describe();
    return endedAs(ENDINGS[outcome.ending], {
      tab: ended.id,
      // A page often repeats its query in its title, and a page without one goes by its whole address.
      title: withoutSecrets(url) === url ? title.toWellFormed() : undefined,
      url: withoutSecrets(url),
    });
  });
}

/** A form that is sent by GET, and an OAuth callback, put what was typed or granted after the path. */
const withoutSecrets = (url: string) => url.replace(/[?#].*/s, '').replace(/\/\/[^/]*@/, '//');
