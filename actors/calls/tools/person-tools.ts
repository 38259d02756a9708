// The tools in which an agent asks something of the person.
import { Deadline } from '../../../protocol/deadline.ts';
import { PortholeError, type ErrorCode } from '../../../protocol/errors.ts';
import type { Block } from '../../../protocol/result.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { until } from '../../runtime/system.ts';
import { personHasControl } from '../../tab/refusals.ts';
import type { Call } from '../context/call.ts';
import { useTab } from '../context/use-tab.ts';

/** Long enough for a viewer that is reconnecting, or being opened. */
const VIEWER_WAIT_MS = 3_000;

const within = <Value>(afterMs: number, { workspace, signal }: Call, wait: (signal: AbortSignal) => Promise<Value>) =>
  new Deadline(workspace.runtime.clock, signal).waitAtMost(afterMs, (child) => wait(child.signal));

async function requireViewer(call: Call, code: ErrorCode): Promise<void> {
  const { presence, runtime } = call.workspace;
  const hasViewer = () => Object.keys(presence.state.context.viewers).length > 0;
  if (!hasViewer())
    await within(Math.min(VIEWER_WAIT_MS, runtime.timings.pickMs), call, (signal) =>
      until(presence, hasViewer, signal),
    );
  if (hasViewer()) return;
  throw new PortholeError(
    code,
    'Nobody has the panel open. Ask the person to run "porthole open" in the project folder, then call again.',
  );
}

export function pickElement({ tab, prompt }: WorkspaceArgs<'pick_element'>, call: Call): Promise<Block[]> {
  const { workspace, id, signal, files } = call;
  return useTab(call, { tab }, async (page) => {
    call.letNextIn();
    await requireViewer(call, 'PICK_CANCELLED');
    if (workspace.control.state.context.tabs.includes(page.id)) throw personHasControl();
    const picked = workspace.desk.picks.wait(id, { page, prompt, signal, files }, signal);
    workspace.runtime.events.send('workspace', workspace.id, { type: 'tab.shown', tab: page.id });
    workspace.runtime.events.send('picker', workspace.id, { type: 'pick.requested', call: id, tab: page.id });
    return picked;
  });
}

/** Says where the person ended up, and never what they typed. */
export function handOff(prompt: string | undefined, call: Call): Promise<object> {
  const { workspace, id } = call;
  const { events, timings } = workspace.runtime;
  return useTab(call, {}, async (page) => {
    call.letNextIn();
    if (workspace.control.state.matches({ shared: 'quiet' })) await requireViewer(call, 'CLIENT_DISCONNECTED');
    const ending = await within(timings.handoffMs, call, (signal) => {
      const ended = workspace.desk.handoffs.wait(id, { session: call.session, prompt }, signal);
      if (!workspace.control.state.matches('persons'))
        events.send('workspace', workspace.id, { type: 'tab.shown', tab: page.id });
      events.send('control', workspace.id, { type: 'handoff.requested', call: id, tab: page.id });
      return ended;
    }).finally(() => events.send('control', workspace.id, { type: 'handoff.unattended', call: id }));

    if (!ending)
      return { handoff: 'waiting', next: 'The person has not handed back yet. Call handoff again to wait on.' };
    const shown =
      workspace.runtime.browsers.get(workspace.model.browser?.id ?? null)?.tabs.get(workspace.model.onShow ?? '') ??
      page;
    const { title, url } = await shown.describe();
    return {
      handoff: ending === 'handedBack' ? 'handed back' : 'the person left',
      tab: shown.id,
      // A page often repeats its query in its title, and a page without one goes by its whole address.
      title: withoutSecrets(url) === url ? title.toWellFormed() : undefined,
      url: withoutSecrets(url),
    };
  });
}

/** A form that is sent by GET, and an OAuth callback, put what was typed or granted after the path. */
const withoutSecrets = (url: string) => url.replace(/[?#].*/s, '').replace(/\/\/[^/]*@/, '//');
