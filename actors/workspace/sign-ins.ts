import { until } from '../runtime/system.ts';
import type { Workspace } from './workspace.ts';

/** The browser goes too, as it is still signed in. */
export async function forgetSignIns({ runtime, id }: Workspace): Promise<void> {
  const forgotten = runtime.signIns?.forget(id);
  runtime.events.send('vm', id, { type: 'destroy.requested', loss: 'settingChanged' });
  await forgotten;
}

/** Does what the person has been warned of and has confirmed at the command line. Resolves when the old browser has gone. */
export async function changeSignIns(
  workspace: Workspace,
  change: 'keep' | 'stopKeeping' | 'forget',
  signal: AbortSignal,
): Promise<void> {
  const { runtime, id, profile, vm } = workspace;
  const keep = change === 'keep';
  await runtime.events.flush();
  if (change === 'forget') await forgetSignIns(workspace);
  else if (profile.state.context.keep !== keep) {
    runtime.events.send('profile', id, { type: 'change.asked', keep });
    runtime.events.send('profile', id, { type: 'change.answered', confirmed: true });
    await until(vm, ({ context }) => context.keepsProfile === keep, signal);
  }
  await runtime.events.flush();
  await until(vm, (state) => !state.matches('stopping'), signal);
  if (change === 'stopKeeping') await runtime.signIns?.forget(id);
}
