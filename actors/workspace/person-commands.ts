import { PortholeError } from '../../protocol/errors.ts';
import type { PersonCommand } from '../../protocol/person.ts';
import { focusedOf } from './following.ts';
import { forgetSignIns } from './sign-ins.ts';
import type { Workspace } from './workspace.ts';

/** Passes what the person did to the actors that it concerns. */
export function handlePersonCommand(workspace: Workspace, command: PersonCommand): void {
  const { id, runtime, sessions, model, attention, control } = workspace;
  const { events } = runtime;
  // The session or tab that the person saw may have gone since.
  if ('session' in command && command.session !== null && !sessions.has(command.session)) return;
  if ('tab' in command && !model.tabs.some((tab) => tab.id === command.tab)) return;
  if (!workspace.source.managesSignIns && /^(keepSignedIn|signIns)\./.test(command.type)) return;
  // Control ends when its viewer leaves, so that viewer must be one that the presence actor tracks.
  const present = (viewer: string) => events.send('stage', id, { type: 'viewer.seen', viewer, visible: true });

  const lookAway = (session: string | null) =>
    session === focusedOf(workspace) ? attention.send({ type: 'person.lookedAway' }) : undefined;
  const choose = (tab: string | null | undefined) => (tab ? attention.send({ type: 'person.chose', tab }) : undefined);

  switch (command.type) {
    case 'panel.open':
      return workspace.tellPanel(command.session, { type: 'person.opened' });
    case 'panel.close':
      lookAway(command.session);
      return workspace.tellPanel(command.session, { type: 'person.closed' });
    case 'session.sleep':
      lookAway(command.session);
      return workspace.tellPanel(command.session, { type: 'session.slept' });
    case 'session.wake':
      return workspace.tellPanel(command.session, { type: 'session.woke' });
    case 'session.focus':
      if (command.session !== focusedOf(workspace)) attention.send({ type: 'person.lookedAway' });
      choose(command.session && tabToShowFor(workspace, command.session));
      return events.send('stage', id, { ...command, type: 'session.focused' });
    case 'viewer.report': {
      const { viewer, visible, isInApp } = command;
      if (isInApp && !attention.state.context.apps.includes(viewer)) attention.send({ type: 'app.joined', viewer });
      events.send('stage', id, { type: 'viewer.seen', viewer, visible });
      if (visible && control.state.matches({ persons: 'away' }))
        events.send('control', id, { type: 'viewer.returned', viewer });
      return;
    }
    case 'viewer.leave':
      return events.send('stage', id, { ...command, type: 'viewer.left' });
    case 'tab.show':
      return choose(command.tab);
    case 'tab.claim':
      return claim(workspace, command.tab);
    case 'tab.touch':
      claim(workspace, command.tab);
      attention.send({ ...command, type: 'person.touched' });
      events.send('tab', command.tab, { type: 'person.touched' });
      if (!control.state.matches('persons')) return;
      present(command.viewer);
      return events.send('control', id, { ...command, type: 'person.touched' });
    case 'request.show': {
      const request = [attention.active, ...attention.queued].find((each) => each?.request === command.request);
      if (request) attention.send({ type: 'person.accepted', request: request.request });
      return choose((request ?? workspace.questions.get(command.request))?.tab);
    }
    case 'control.take':
      attention.send({ ...command, type: 'person.touched' });
      present(command.viewer);
      return events.send('control', id, { ...command, type: 'person.took' });
    case 'control.handBack':
      attention.send({ type: 'person.handedBack', tab: model.onShow });
      return events.send('control', id, { type: 'person.handedBack' });
    case 'control.keep':
      return control.state.matches({ persons: 'away' })
        ? events.send('control', id, { type: 'person.nearby' })
        : undefined;
    case 'control.dismissLapse':
      return events.send('control', id, { type: 'lapse.seen' });
    case 'pick.escape':
      return events.send('picker', id, { type: 'pick.escaped' });
    case 'note.begin':
      return workspace.picker.beginNote(command);
    case 'note.unmark':
      return workspace.notes.unmark(command.ref);
    case 'note.cancel':
      workspace.notes.discard();
      return workspace.picker.endNote();
    case 'note.withdraw':
      return workspace.notes.settle(command.note, 'withdrawn');
    case 'keepSignedIn.ask':
      return events.send('profile', id, { ...command, type: 'change.asked' });
    case 'keepSignedIn.answer':
      return events.send('profile', id, { ...command, type: 'change.answered' });
    case 'question.answer':
      return workspace.questions.answerIfOpen(command.question, command.answer);
    case 'run.stop':
      return workspace.runs.get(command.run)?.abort({ byPerson: true });
    case 'signIns.forget':
      return void forgetSignIns(workspace).catch((error: unknown) =>
        runtime.report('Sign-ins were not forgotten', error),
      );
  }
}

/** Sends the note that the person is writing. Rejects, and keeps the note open, if that cannot be done. */
export async function sendNote({ notes, picker, model }: Workspace, session: string, text: string): Promise<void> {
  const { connections, durable } = model.sessions[session] ?? {};
  if (!connections && !durable) throw new PortholeError('CLIENT_DISCONNECTED', 'That agent has left. Choose another.');
  await notes.send(session, text, picker.state.context.tab);
  picker.endNote();
}

/** The tab in which a session is waiting for the person, or else its current one. */
function tabToShowFor({ attention, questions, model }: Workspace, session: string): string | null | undefined {
  // A handoff that the person has taken up outlasts its tab.
  const asking = [attention.active, ...questions.all].find(
    (request) => request?.session === session && model.tabs.some(({ id }) => id === request.tab),
  );
  return asking?.tab ?? model.sessions[session]?.tab;
}

function claim(workspace: Workspace, tab: string): void {
  if (!workspace.model.tabs.some(({ id, isClaimed }) => id === tab && isClaimed))
    workspace.record({ type: 'tab.claimed', tab });
}
