import { thisMachine } from '../../../actors/adapters/programs/machine.ts';
import { exportImage } from '../../../actors/adapters/installer/vm/image-archive.ts';
import { removeImage } from '../../../actors/adapters/installer/vm/image-store.ts';
import { planVm, runVmPlan } from '../../../actors/adapters/installer/vm/install-vm.ts';
import { requireHypervisor } from '../../../actors/adapters/sidecar/microvm/available.ts';
import { installedImage } from '../../../actors/adapters/sidecar/microvm/image.ts';
import { cacheFolder, homeFolder } from '../../../protocol/config/home.ts';
import { loadSettings } from '../../../protocol/config/settings-file.ts';
import { confirmInstall, interruptibly, isAtTerminal } from './install.ts';

export interface VmOptions {
  yes?: boolean;
  image?: string;
  export?: string;
  refresh?: boolean;
  remove?: boolean;
}

/** Returns false if the person did not confirm. */
export async function installVm(options: VmOptions, machine = thisMachine()): Promise<boolean> {
  const { yes = false, image: source, export: file, refresh = false } = options;
  const cache = cacheFolder(machine.env);
  if (options.remove) {
    console.log((await removeImage(cache)) ? "The VM's image was removed." : 'No VM image is installed.');
    return true;
  }

  const settings = loadSettings(homeFolder(machine.env), machine.env);
  const needsImage = refresh || source !== undefined || !installedImage(cache);
  const steps = await planVm(machine, { needsImage, source, canAskPassword: isAtTerminal() });
  if (steps.length > 0) {
    const lines = steps.map(({ description }) => `  ${description}`);
    console.log(['To install:', ...lines, `The image goes into ${cache}`].join('\n'));
    if (!(await confirmInstall(yes, 'add --yes.'))) return false;
  }
  await interruptibly((signal, report) => runVmPlan(steps, { machine, cache, settings, signal, report }));

  const { image } = requireHypervisor(cache);
  if (file)
    await interruptibly((signal, report) => exportImage(image, file, { machine, cache, settings, signal, report }));
  console.log(`The VM is ready, with Chromium ${image.chromium}, built on ${image.builtAt.slice(0, 10)}.`);
  console.log(
    image.accelerator === 'tcg'
      ? 'This machine can only emulate it, which is slow, so it is used only with PORTHOLE_ISOLATION=vm.'
      : `It runs with ${image.accelerator}, so new browsers use it.`,
  );
  return true;
}
