import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import agent from './agent.ts?script';
import { cpio } from './cpio.ts';
import { IMAGE_FILES, type Image } from './image.ts';

/** The VM's init script. When it exits the kernel panics, which makes QEMU exit. */
const INIT = `#!/busybox sh
set -e
for module in /*.ko*; do /busybox insmod "$module"; done
/busybox mkdir -p /dev /root
/busybox mount -t devtmpfs dev /dev
until [ -e /dev/vda ]; do /busybox usleep 10000; done
/busybox mount -t ext4 -o nosuid,nodev,noatime,noinit_itable /dev/vda /root
/busybox cp /busybox /agent.js /root
cd /root
/busybox mkdir -p dev proc sys tmp
/busybox mount -t devtmpfs dev dev
/busybox mkdir dev/shm
/busybox mount -t tmpfs -o nosuid,nodev shm dev/shm
/busybox mount -t tmpfs -o nosuid,nodev tmp tmp
/busybox mount -t proc proc proc
/busybox mount -t sysfs sys sys
/busybox ip link set lo up
/busybox hostname porthole
ulimit -n 65536
# Not chroot: under one, Chromium could not make the namespaces of its own sandbox.
exec /busybox switch_root /root /busybox sh -c '/usr/bin/node /agent.js; exit'
`;

/** Writes an initrd made of the image's drivers and this version's guest agent, and returns its path. */
export async function writeInitrd(image: Image, folder: string): Promise<string> {
  const path = join(folder, 'initrd');
  const drivers = await readFile(join(image.folder, IMAGE_FILES.initrd));
  await writeFile(path, [drivers, cpio({ init: INIT, 'agent.js': agent })]);
  return path;
}
