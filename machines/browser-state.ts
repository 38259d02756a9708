import type { SnapshotFrom } from 'xstate';
import type { BrowserState } from '../protocol/status.ts';
import type { vmChart } from './vm.ts';

/** The vm chart's state, in the words that status uses. */
export function browserStateOf(vm: SnapshotFrom<typeof vmChart>): BrowserState {
  if (vm.matches({ running: { idle: 'suspended' } })) return 'suspended';
  return (['starting', 'running', 'stopping', 'failed'] as const).find((state) => vm.matches(state)) ?? 'absent';
}
