import { hasChromiumSandbox, probeSandbox } from '../../../actors/adapters/sidecar/machine/auto-isolation.ts';
import { hasFastVm } from '../../../actors/adapters/sidecar/microvm/available.ts';
import type { Machine } from '../../../actors/adapters/programs/machine.ts';
import type { Places } from '../../../actors/adapters/programs/programs.ts';
import type { Settings } from '../../../protocol/settings.ts';

/** Returns why `auto` would start no browser here, as for root in a plain container: nothing would confine it. */
export async function whyUnconfined(
  places: Places & Pick<Settings, 'isolation'>,
  machine: Machine,
): Promise<string | undefined> {
  if (places.isolation !== 'auto' || hasChromiumSandbox(machine) || hasFastVm(places.cache, machine.env))
    return undefined;
  const probe = await probeSandbox(places, machine);
  return probe.outcome === 'unavailable' ? probe.reason : undefined;
}
