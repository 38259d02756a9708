import type { BrowserState } from '../../protocol/status.ts';

type VmValue =
  'absent' | 'stopping' | { starting: string } | { failed: string } | { running: string | { idle: string } };

/** The vm chart's state, in the words that status uses. */
export function browserStateOf({ value }: { value: VmValue }): BrowserState {
  if (typeof value === 'string') return value;
  if ('starting' in value) return 'starting';
  if ('failed' in value) return 'failed';
  return typeof value.running === 'object' && value.running.idle === 'suspended' ? 'suspended' : 'running';
}
