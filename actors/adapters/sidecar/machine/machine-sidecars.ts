import type { X509Certificate } from 'node:crypto';
import { ignore } from '../../../../protocol/abort.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { limits, type Limits } from '../../../../protocol/settings.ts';
import { chromiumVersion } from '../../programs/chromium-version.ts';
import { cachedScriptsWithoutFont } from '../../programs/fonts.ts';
import { thisMachine } from '../../programs/machine.ts';
import { requireProgram, type Places } from '../../programs/programs.ts';
import type { Launch, Sidecar, Sidecars } from '../sidecar.ts';
import { AutoIsolation, probeSandbox } from './auto-isolation.ts';
import { boundedFiles } from './bounded-files.ts';
import { withMemoryLimit } from './memory.ts';
import { hasFastVm, requireHypervisor } from '../microvm/available.ts';
import { launchProcess } from '../process.ts';
import { launchSandbox } from '../sandbox/sandbox.ts';
import { removeScratch } from '../scratch.ts';
import { ordinaryUserAgent } from '../user-agent.ts';

/** How long the check for a usable VM is cached. Every call resolves `auto`, and the check reads several files. */
const RECHECK_VM_MS = 5_000;

/** Launches sidecars on this machine. Programs are looked up at each launch, as they may have been installed since. */
export function machineSidecars(places: Places & Partial<Limits>, extraRoots: X509Certificate[] = []): Sidecars {
  const { maxBrowsers, maxMemoryMb, maxFilesMb } = limits.parse(places);
  let vm = { isFast: false, checkedAt: -Infinity };
  const machine = thisMachine();
  const auto = new AutoIsolation(() => probeSandbox(places, machine), machine);

  async function start(launch: Launch): Promise<Sidecar> {
    if (launch.isolation === 'vm') {
      const hypervisor = requireHypervisor(places.cache);
      return (await import('../microvm/microvm.ts')).launchVm(hypervisor, launch, maxMemoryMb);
    }
    const chromium = requireProgram('chromium', places);
    const version = await chromiumVersion(chromium, places.cache);
    const userAgent = version && ordinaryUserAgent(version, process.platform);
    const fonts = { missingScripts: cachedScriptsWithoutFont(places.cache), installArguments: 'install' };
    const sidecar = await startHere(chromium, { ...launch, userAgent: userAgent?.userAgent });
    return { ...sidecar, traits: { userAgent, fonts, mayBeManaged: launch.isolation === 'process' } };
  }

  async function startHere(chromium: string, launch: Launch): Promise<Sidecar> {
    if (launch.isolation === 'process') return launchProcess(chromium, places.cache, launch);
    await auto.requireSandbox();
    if (process.platform === 'linux')
      return launchSandbox(requireProgram('bubblewrap', places), chromium, places.cache, launch);
    throw new PortholeError(
      'BROWSER_NOT_INSTALLED',
      'Isolation "sandbox" exists only on Linux. Set PORTHOLE_ISOLATION to auto, for the strongest that there is here.',
    );
  }

  return {
    maxBrowsers,

    async resolve(asked, allowsNoSandbox) {
      if (asked !== 'auto') return asked;
      if (Date.now() - vm.checkedAt > RECHECK_VM_MS) vm = { isFast: hasFastVm(places.cache), checkedAt: Date.now() };
      if (vm.isFast) return 'vm';
      return auto.resolve(allowsNoSandbox);
    },
    fallbackReason: () => auto.fallbackReason,

    async launch(launch) {
      const sidecar = await start({ ...launch, extraRoots: extraRoots.map(({ raw }) => raw.toString('base64')) });
      return withMemoryLimit(
        { ...sidecar, files: boundedFiles(sidecar.files, maxFilesMb) },
        {
          maxBytes: maxMemoryMb * 2 ** 20,
          isSandbox: launch.isolation === 'sandbox',
          onExceeded: launch.onOutOfMemory ?? ignore,
        },
      );
    },

    sweep: removeScratch,
  };
}
