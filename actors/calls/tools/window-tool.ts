import { holders, isPersonsTab } from '../../../machines/projections/workspace-model.ts';
import { json, type ToolOutput } from '../../../protocol/result.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import { until } from '../../runtime/listeners.ts';
import { personHasControl, personIsUsing } from '../../tab/refusals.ts';
import { focusedOf } from '../../workspace/following.ts';
import type { Call, Caller } from '../context/call.ts';
import { handOff } from './person-tools.ts';
import { closeOneTab } from './tab-tools.ts';
import { useBrowser } from '../context/use-browser.ts';
import { notePageReplaced, useTab } from '../context/use-tab.ts';

/** Takes no lease: it wakes no browser, and waits for no other call. */
export async function windowStatus({ workspace, session, settings }: Caller, more?: object): Promise<ToolOutput> {
  const asked = await workspace.source.specFor(settings);
  const { vm, sessions, model, browserState: state } = workspace;
  const { isolation, network } = vm.state.context.browser ? vm.state.context.spec : asked;
  const chart = sessions.get(session)?.panel.state;
  const unseen = chart?.matches({ door: { closed: 'byPerson' } }) ? 'closed by the person' : 'not shown';
  const panel = chart?.matches({ view: 'shown' }) ? 'shown' : unseen;
  return { content: [json({ state, isolation, network, tabs: model.tabs.length, panel, ...more })] };
}

export async function windowAction({ action, prompt }: WorkspaceArgs<'window'>, call: Call): Promise<ToolOutput> {
  const { workspace, session } = call;
  const { events } = workspace.runtime;
  let more: object | undefined;
  let result: ToolOutput['result'];
  switch (action) {
    case 'open':
      await useTab(call, { opensPage: true }, () => Promise.resolve(notePageReplaced(call)));
      break;
    case 'hide':
      if (focusedOf(workspace) === session && !workspace.attention.mayRemove(null)) throw personIsUsing('browser');
      workspace.tellPanel(session, { type: 'agent.hid' });
      break;
    case 'release':
      workspace.tellPanel(session, { type: 'agent.released' });
      workspace.handoffs.withdraw(session);
      break;
    case 'handoff':
      ({ fields: more, result } = await handOff(prompt, call));
      break;
    case 'close':
      more = { ...(await close(call)), ...removeRoutes(call) };
  }
  await events.flush();
  return { ...(await windowStatus(call, more)), result };
}

/** An agent closes the browser to start afresh. Any other end of a browser leaves the rules in force. */
function removeRoutes({ workspace, session }: Call): object | undefined {
  const { length } = workspace.routes.of(session).remove();
  return length ? { routesRemoved: length } : undefined;
}

/** Rule 10: an agent cannot destroy what the person or another session is using. */
async function close(call: Call): Promise<object | undefined> {
  const { workspace, session } = call;
  const { events } = workspace.runtime;
  await events.flush();
  if (workspace.control.state.matches('persons')) throw personHasControl();

  const { model } = workspace;
  const heldBy = model.tabs.map(({ id }) => ({ id, sessions: holders(model, id) }));
  const isWatched = Object.keys(workspace.presence.state.context.viewers).length > 0;
  const isPersons = (tab: string) => isWatched && isPersonsTab(model, tab, session);
  const isShared = heldBy.some(({ sessions }) => sessions.some((holder) => holder !== session));
  if (isShared || heldBy.some(({ id }) => isPersons(id))) {
    const own = heldBy.filter(({ id, sessions }) => sessions.length === 1 && sessions[0] === session && !isPersons(id));
    if (!own.every(({ id }) => workspace.attention.mayRemove(id))) throw personIsUsing('tab');
    if (own.length > 0) {
      await useBrowser(call, {}, async () => {
        for (const { id } of own) await closeOneTab(id, call);
      });
    }
    return {
      closed: own.map(({ id }) => id),
      note: `${isShared ? 'Another session holds' : 'The person has'} tabs, so only your own were closed.`,
    };
  }

  if (!workspace.attention.mayRemove(null)) throw personIsUsing('browser');
  events.send('vm', workspace.id, { type: 'destroy.requested' });
  await events.flush();
  await until(workspace.vm, () => !workspace.vm.state.matches('stopping'), call.deadline.signal);
  return undefined;
}
