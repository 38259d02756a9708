import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { IMAGE_FILES, type Image } from './image.ts';

const MAX_CPUS = 4;

/** The descriptors on which QEMU inherits its sockets. None has a path or a port, so no other process can connect. */
export const SOCKETS = { cdp: 3, mux: 4, qmp: 5, console: 6 } as const;

/** There is no network device, no shared folder and no display: one disk, two serial ports and random numbers. */
export function qemuArguments(image: Image, { initrd, memoryMb }: { initrd: string; memoryMb: number }): string[] {
  const { folder, accelerator, arch } = image;
  const isEmulated = accelerator === 'tcg';
  const disk = join(folder, IMAGE_FILES.disk).replaceAll(',', ',,');
  const kernelLine = [`console=${arch === 'x64' ? 'ttyS0' : 'ttyAMA0'}`, 'quiet', 'loglevel=1', 'panic=-1'];
  if (arch === 'x64') kernelLine.push('reboot=t');
  // An emulated CPU does not speculate, and its speed is too uneven for the kernel to calibrate its clock.
  if (isEmulated) kernelLine.push('mitigations=off', 'cryptomgr.notests');
  if (isEmulated && arch === 'x64') kernelLine.push('tsc=reliable', `tsc_early_khz=${timeStampKhz()}`);
  const seccomp = 'on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny';

  return [
    ...['-nodefaults', '-no-user-config', '-no-reboot', '-display', 'none', '-nic', 'none'],
    ...(process.platform === 'linux' ? ['-sandbox', seccomp] : []),
    ...['-machine', arch === 'x64' ? 'microvm,rtc=on' : 'virt', '-accel', accelerator],
    ...['-cpu', isEmulated ? (arch === 'x64' ? 'Nehalem' : 'cortex-a72') : 'host'],
    ...['-smp', String(Math.min(availableParallelism(), MAX_CPUS)), '-m', String(memoryMb)],
    ...['-kernel', join(folder, IMAGE_FILES.kernel), '-initrd', initrd, '-append', kernelLine.join(' ')],
    // With `snapshot`, writes go to an unlinked copy-on-write file, which disappears when QEMU exits.
    ...['-drive', `id=root,if=none,format=raw,snapshot=on,file=${disk}`, '-device', 'virtio-blk-device,drive=root'],
    ...Object.entries(SOCKETS).flatMap(([id, fd]) => ['-chardev', `socket,id=${id},fd=${fd}`]),
    ...['-device', 'virtio-rng-device', '-device', 'virtio-serial-device,max_ports=3'],
    ...['cdp', 'mux'].flatMap((name) => ['-device', `virtserialport,chardev=${name},name=${name}`]),
    ...['-mon', 'chardev=qmp,mode=control', '-serial', 'chardev:console'],
  ];
}

/** An emulated guest reads the host's time-stamp counter, whose rate Linux shows, doubled, as BogoMIPS. */
function timeStampKhz(): number {
  const info = process.platform === 'linux' ? readFileSync('/proc/cpuinfo', 'utf8') : '';
  const megahertz = Number(/^bogomips\s*: (.+)/im.exec(info)?.[1]) / 2 || cpus()[0]?.speed || 2_000;
  return Math.round(megahertz * 1000);
}
