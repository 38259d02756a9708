import type { SnapshotFrom } from 'xstate';
import type { BrowserState } from '../../protocol/status.ts';
import type { vmChart } from '../vm.ts';

/** The vm chart's state, in the words that status uses. */
export function browserStateOf({ value }: SnapshotFrom<typeof vmChart>): BrowserState {
  if (typeof value === 'string') return value;
  if ('starting' in value) return 'starting';
  if ('failed' in value) return 'failed';
  return typeof value.running === 'object' && value.running.idle === 'suspended' ? 'suspended' : 'running';
}
