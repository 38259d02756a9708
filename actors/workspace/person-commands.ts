import type { PersonCommand } from '../../protocol/person.ts';
import { forgetSignIns } from './sign-ins.ts';
import type { Workspace } from './workspace.ts';

/** Passes what the person did to the actors that it concerns. */
export function handlePersonCommand(workspace: Workspace, command: PersonCommand): void {
  const { id, runtime, sessions, model } = workspace;
  const { events } = runtime;
  // The session or tab that the person saw may have gone since.
  if ('session' in command && command.session !== null && !sessions.has(command.session)) return;
  if ('tab' in command && !model.tabs.some((tab) => tab.id === command.tab)) return;
  if (!workspace.source.managesSignIns && /^(keepSignedIn|signIns)\./.test(command.type)) return;
  // Control ends when its viewer leaves, so that viewer must be one that the presence actor tracks.
  const present = (viewer: string) => events.send('stage', id, { type: 'viewer.seen', viewer, visible: true });

  switch (command.type) {
    case 'panel.open':
      return workspace.tellPanel(command.session, { type: 'person.opened' });
    case 'panel.close':
      return workspace.tellPanel(command.session, { type: 'person.closed' });
    case 'session.sleep':
      return workspace.tellPanel(command.session, { type: 'session.slept' });
    case 'session.wake':
      return workspace.tellPanel(command.session, { type: 'session.woke' });
    case 'session.focus':
      return events.send('stage', id, { ...command, type: 'session.focused' });
    case 'viewer.report':
      return events.send('stage', id, { ...command, type: 'viewer.seen' });
    case 'viewer.leave':
      return events.send('stage', id, { ...command, type: 'viewer.left' });
    case 'tab.show':
      return events.send('workspace', id, { ...command, type: 'tab.shown' });
    case 'tab.touch':
      events.send('tab', command.tab, { type: 'person.touched' });
      if (!workspace.control.state.matches('persons')) return;
      present(command.viewer);
      return events.send('control', id, { ...command, type: 'person.touched' });
    case 'control.take':
      present(command.viewer);
      return events.send('control', id, { ...command, type: 'person.took' });
    case 'control.handBack':
      return events.send('control', id, { type: 'person.handedBack' });
    case 'pick.escape':
      return events.send('picker', id, { type: 'pick.escaped' });
    case 'keepSignedIn.ask':
      return events.send('profile', id, { ...command, type: 'change.asked' });
    case 'keepSignedIn.answer':
      return events.send('profile', id, { ...command, type: 'change.answered' });
    case 'question.answer':
      return workspace.questions.answerIfOpen(command.question, command.answer);
    case 'run.stop':
      return workspace.runs.get(command.run)?.abort();
    case 'signIns.forget':
      return void forgetSignIns(workspace).catch((error: unknown) =>
        runtime.report('Sign-ins were not forgotten', error),
      );
  }
}
