import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, PortholeError } from '../../../../protocol/errors.ts';
import { findQemu, findSystemProgram } from '../../sidecar/microvm/available.ts';
import { TRIAL_FILE } from '../../sidecar/microvm/image.ts';
import { systemFamily, type Machine } from '../../programs/machine.ts';
import { packageMethods } from '../package-managers.ts';
import { rootPrivileges } from '../privileges.ts';
import type { InstallContext, InstallMethod } from '../install-method.ts';
import { buildImage } from './build-image.ts';
import { importImage } from './image-archive.ts';
import { replaceImage } from './image-store.ts';
import { trialBoot } from './trial-boot.ts';

interface VmStep extends Pick<InstallMethod, 'run'> {
  /** The step and its size, shown to the person, who must agree to it. */
  description: string;
}

interface VmPlanOptions {
  /** Whether to install an image too, or only QEMU. */
  needsImage: boolean;
  /** A file or URL to take the image from, instead of building it. */
  source?: string;
  canAskPassword: boolean;
}

const cannot = (why: string) => new PortholeError('BROWSER_NOT_INSTALLED', why);

/** Plans the steps needed to run VMs here, without changing anything. Throws if that is impossible. */
export async function planVm(
  machine: Machine,
  { needsImage, source, canAskPassword }: VmPlanOptions,
): Promise<VmStep[]> {
  if (machine.platform === 'win32' || !['x64', 'arm64'].includes(machine.arch)) {
    throw cannot('The VM runs on Linux and macOS, on x64 and arm64. Use another isolation here.');
  }
  const builds = needsImage && source === undefined;
  const family = systemFamily(machine);
  // Ubuntu's Chromium is only a snap.
  if (builds && (!family.includes('debian') || family.includes('ubuntu'))) {
    throw cannot(
      'Only Debian can build the image. There, or in a Debian container, run "porthole install --vm --export FILE"; then here, add --image FILE.',
    );
  }

  async function fromPackage(name: 'qemu' | 'e2fsprogs', size: string): Promise<VmStep> {
    const methods = packageMethods(name, machine, await rootPrivileges(machine));
    const method = methods.find(({ needsPassword }) => canAskPassword || !needsPassword);
    if (!method)
      throw cannot(`${name} is missing, and installing it takes root or sudo. Have it installed, and try again.`);
    return { run: (context) => method.run(context), description: `${name} (about ${size}): ${method.description}` };
  }

  const steps: VmStep[] = [];
  if (!findQemu(machine.env)) steps.push(await fromPackage('qemu', '40 MB'));
  if (builds && !findSystemProgram('mke2fs', machine.env)) steps.push(await fromPackage('e2fsprogs', '1 MB'));
  const origin = source ? `from ${source}` : "built from this machine's package sources (about 350 MB to download)";
  const description = `the VM's image, ${origin}; it takes about 1.1 GB on disk${builds ? ', and twice that to build' : ''}`;
  return needsImage ? [...steps, { description, run: (context) => installImage(source, context) }] : steps;
}

export async function runVmPlan(steps: VmStep[], context: InstallContext): Promise<void> {
  try {
    for (const step of steps) await step.run(context);
  } catch (error) {
    if (context.signal.aborted) throw new PortholeError('CANCELLED', 'It was cancelled. Run it again to finish.');
    throw cannot(`That failed: ${messageOf(error)}. An image that was there is still there. Fix that, and try again.`);
  }
}

/** Installs an image only after it has booted successfully. */
function installImage(source: string | undefined, context: InstallContext): Promise<void> {
  return replaceImage(context, async (target, scratch) => {
    const qemu = findQemu(context.machine.env);
    if (!qemu) throw new Error('QEMU is still not installed');
    await (source ? importImage(source, target, scratch, context) : buildImage(target, scratch, context));
    await writeFile(join(target, TRIAL_FILE), `${JSON.stringify(await trialBoot(qemu, target, context))}\n`);
  });
}
