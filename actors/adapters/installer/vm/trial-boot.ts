import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../../protocol/errors.ts';
import type { Hypervisor } from '../../sidecar/microvm/available.ts';
import { readManifest, type Trial } from '../../sidecar/microvm/image.ts';
import { launchVm } from '../../sidecar/microvm/microvm.ts';
import type { InstallContext } from '../install-method.ts';

/** A slower accelerated boot counts as a failure. That happens under some nested virtualization. */
const ACCELERATED_WITHIN_MS = 15_000;
const EMULATED_WITHIN_MS = 10 * 60_000;
const MEMORY_MB = 2_048;

/** Boots the image until Chromium replies. That is the only reliable test: `/dev/kvm` can open and still not work. */
export async function trialBoot(qemu: string, folder: string, context: InstallContext): Promise<Trial> {
  const manifest = readManifest(folder);
  const attempt = async (accelerator: Trial['accelerator'], withinMs: number): Promise<Trial> => {
    context.report({ kind: 'note', text: `Booting it ${accelerator === 'tcg' ? 'emulated' : `with ${accelerator}`}` });
    const hypervisor = { qemu, image: { ...manifest, folder, accelerator } };
    return { version: 1, accelerator, bootMs: await timeBoot(hypervisor, withinMs, context.signal) };
  };
  const hardware =
    context.machine.platform === 'darwin'
      ? 'hvf'
      : existsSync(join(context.machine.root, 'dev/kvm'))
        ? 'kvm'
        : undefined;
  try {
    if (hardware) return await attempt(hardware, ACCELERATED_WITHIN_MS);
  } catch (error) {
    context.signal.throwIfAborted();
    context.report({ kind: 'note', text: `That failed: ${messageOf(error)}` });
  }
  return attempt('tcg', EMULATED_WITHIN_MS);
}

async function timeBoot(hypervisor: Hypervisor, withinMs: number, cancellation: AbortSignal): Promise<number> {
  const [began, deadline] = [performance.now(), AbortSignal.timeout(withinMs)];
  const signal = AbortSignal.any([cancellation, deadline]);
  const id = `trial${randomBytes(4).toString('hex')}`;
  const sidecar = await launchVm(
    hypervisor,
    { id, isolation: 'vm', onConnection: (s) => s.destroy(), signal },
    MEMORY_MB,
  );
  try {
    sidecar.cdp.write('{"id":1,"method":"Browser.getVersion"}\0');
    const answered = once(sidecar.cdp, 'data', { signal }).then(
      () => undefined,
      (error: unknown) => {
        if (deadline.aborted) return `it was not ready after ${withinMs / 1000} s`;
        return cancellation.aborted ? messageOf(error) : sidecar.exited;
      },
    );
    const failure = await Promise.race([answered, sidecar.exited]);
    if (failure !== undefined) throw new Error(failure);
    return Math.round(performance.now() - began);
  } finally {
    await sidecar.destroy();
  }
}
