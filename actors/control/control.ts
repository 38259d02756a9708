import { controlDelays } from '../../machines/control.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Effects, View } from '../runtime/system.ts';
import type { Attention } from './attention.ts';

/** Whether the person has taken control, as against having only been asked to. */
export const isTaken = ({ state }: View<'control'>): boolean =>
  state.matches('persons') && !state.matches({ persons: 'requested' });

/** Spawns the control actor, which keeps agents off the tabs that the person has taken, or has been asked to take. */
export function spawnControl(runtime: Runtime, workspace: string, attention: Attention): View<'control'> {
  const { events } = runtime;
  const effects: Effects<'control'> = {
    delays: controlDelays(runtime.timings),
    actions: {
      holdTab: (_, { tab }) => events.send('tab', tab, { type: 'control.held' }),
      releaseTabs({ context }) {
        for (const tab of context.tabs) events.send('tab', tab, { type: 'control.released' });
      },
      answer({ context }, { ending }) {
        for (const request of context.waiting)
          attention.send({ type: 'request.ended', request, isHandedBack: ending === 'handedBack' });
      },
    },
  };
  const control = runtime.system.spawn('control', workspace, effects, undefined);
  control.watch(() => {
    if (isTaken(control) === attention.state.matches({ control: 'taken' })) return;
    attention.send({ type: isTaken(control) ? 'control.taken' : 'control.released' });
  });
  return control;
}
