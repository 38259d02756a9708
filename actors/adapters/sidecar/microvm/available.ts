import { accessSync, constants } from 'node:fs';
import { PortholeError } from '../../../../protocol/errors.ts';
import type { Environment } from '../../../../protocol/config/home.ts';
import { ownCommand } from '../../../../protocol/config/own-command.ts';
import { findOnPath } from '../../../../protocol/config/search-path.ts';
import { installedImage, type Image } from './image.ts';

/** Everything needed to boot a VM. */
export interface Hypervisor {
  qemu: string;
  image: Image;
}

/** Also searches Homebrew and `sbin`, which are often missing from the PATH of a program started from the desktop. */
export const findSystemProgram = (name: string, { PATH = '' }: Environment): string | undefined =>
  findOnPath(name, { PATH: `${PATH}:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/usr/sbin:/sbin` });

export const findQemu = (env: Environment): string | undefined =>
  findSystemProgram(`qemu-system-${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}`, env);

export function requireHypervisor(cache: string): Hypervisor {
  const [qemu, image] = [findQemu(process.env), installedImage(cache)];
  if (qemu && image) return { qemu, image };
  throw new PortholeError(
    'BROWSER_NOT_INSTALLED',
    `Isolation "vm" needs ${image ? 'QEMU' : 'an image'}, which is not installed. Set PORTHOLE_ISOLATION to auto, or run: ${ownCommand('install --vm')}`,
  );
}

/** Whether the trial boot found hardware acceleration, and this user can still use it. */
export function hasFastVm(cache: string, env: Environment = process.env): boolean {
  try {
    const accelerator = installedImage(cache)?.accelerator ?? 'tcg';
    if (accelerator === 'kvm') accessSync('/dev/kvm', constants.R_OK | constants.W_OK);
    return accelerator !== 'tcg' && findQemu(env) !== undefined;
  } catch {
    return false;
  }
}
