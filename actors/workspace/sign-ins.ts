import { until } from '../runtime/listeners.ts';
import type { Workspace } from './workspace.ts';

/** Deletes the kept sign-ins, and destroys the browser, which is still signed in. */
export async function forgetSignIns({ runtime, id, signIns }: Workspace): Promise<void> {
  const forgotten = signIns?.forget(id);
  runtime.events.send('vm', id, { type: 'destroy.requested', loss: 'settingChanged' });
  await forgotten;
}

/** Applies a change that the person has confirmed at the command line. Resolves when the old browser has gone. */
export async function changeSignIns(
  workspace: Workspace,
  change: 'keep' | 'stopKeeping' | 'forget',
  signal: AbortSignal,
): Promise<void> {
  const { runtime, id, profile, vm } = workspace;
  const keep = change === 'keep';
  profile.followSetting();
  await runtime.events.flush();
  if (change === 'forget') await forgetSignIns(workspace);
  else if (profile.state.context.keep !== keep) {
    runtime.events.send('profile', id, { type: 'change.asked', keep });
    runtime.events.send('profile', id, { type: 'change.answered', confirmed: true });
    await until(vm, () => vm.state.context.keepsProfile === keep, signal);
  }
  await runtime.events.flush();
  await until(vm, () => !vm.state.matches('stopping'), signal);
  if (change === 'stopKeeping') await workspace.signIns?.forget(id);
}
