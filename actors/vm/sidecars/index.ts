import { ignore } from '../../../protocol/abort.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { isSnap } from '../../installer/launchers.ts';
import { findProgram, requireProgram, type Places } from '../../installer/programs.ts';
import type { Sidecars } from '../sidecar.ts';
import { launchProcess } from './process.ts';
import { launchSandbox, sandboxWorks } from './sandbox.ts';
import { removeScratch } from './scratch.ts';

/** The sidecars that this machine can run. Programs are looked for at each launch, as they may be installed meanwhile. */
export function machineSidecars(places: Places): Sidecars {
  let probe: Promise<boolean> | undefined;

  async function canSandbox(bubblewrap: string): Promise<boolean> {
    // A setting that names no program is for the launch to report.
    const chromium = await Promise.resolve()
      .then(() => findProgram('chromium', places))
      .catch(ignore);
    // A snap runs only through snapd, which is outside the sandbox.
    return !(chromium && isSnap(chromium)) && sandboxWorks(bubblewrap);
  }

  return {
    async resolve(asked) {
      if (asked !== 'auto') return asked;
      const bubblewrap = !probe && process.platform === 'linux' && findProgram('bubblewrap', places);
      if (bubblewrap) probe = canSandbox(bubblewrap);
      return (await probe) ? 'sandbox' : 'process';
    },

    async launch(launch) {
      const chromium = requireProgram('chromium', places);
      if (launch.isolation === 'process') return launchProcess(chromium, launch);
      if (launch.isolation === 'sandbox' && process.platform === 'linux') {
        return launchSandbox(requireProgram('bubblewrap', places), chromium, launch);
      }
      throw new PortholeError(
        'BROWSER_NOT_INSTALLED',
        `Isolation "${launch.isolation}" is not available here. Set PORTHOLE_ISOLATION to auto, for the strongest that is.`,
      );
    },

    sweep: removeScratch,
  };
}
