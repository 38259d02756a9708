// Packages are only unpacked, never configured, so building takes neither root nor namespaces, and runs none of their code.
import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { cpio } from '../../sidecar/microvm/cpio.ts';
import { findSystemProgram } from '../../sidecar/microvm/available.ts';
import { IMAGE_FILES, type Manifest } from '../../sidecar/microvm/image.ts';
import { failsInApt } from '../apt.ts';
import { debianFontPackages } from '../font-packages.ts';
import { SCRIPTS } from '../../programs/fonts.ts';
import { runProgram } from '../run-program.ts';
import { runCommand, type InstallContext } from '../install-method.ts';

/** Without the UTF-8 locale of libc-bin, Chromium finds no file that has an accent in its name. */
const PACKAGES = ['chromium', 'nodejs', 'busybox-static', 'coreutils', 'libc-bin', ...debianFontPackages(SCRIPTS)];
/** Kernel modules, in load order. A driver that is built into the kernel has no file, and is skipped. */
const DRIVERS = ['virtio_ring', 'virtio', 'virtio_mmio', 'virtio_blk', 'virtio_console', 'virtio-rng'];
const UNUSED = ['doc', 'man', 'info', 'locale', 'icons'].map((name) => `--exclude=./usr/share/${name}`);
/** Room for downloads and uploads in each VM. The file is sparse, so the free space costs nothing in the cache. */
const DISK_SIZE = '20G';
const UNPACK = 'dpkg-deb --fsys-tarfile "$0" | tar --extract --preserve-permissions --keep-directory-symlink "$@"';
const UNPACK_TIMEOUT_MS = 10 * 60_000;

/** Builds an image in `target` from this machine's own package sources. `scratch` is for the rest. */
export async function buildImage(target: string, scratch: string, context: InstallContext): Promise<void> {
  const arch = context.machine.arch === 'arm64' ? 'arm64' : 'x64';
  const debs = await download([...PACKAGES, `linux-image-cloud-${arch === 'x64' ? 'amd64' : arch}`], scratch, context);
  const root = join(scratch, 'root');
  await unpack(debs, root, context);
  await extractKernel(root, target);

  const mke2fs = findSystemProgram('mke2fs', context.machine.env) ?? 'mke2fs';
  const layout = ['-t', 'ext4', '-O', '^has_journal', '-N', '100000', '-m', '0', '-E', 'root_owner=0:0'];
  await runCommand([mke2fs, '-q', ...layout, '-d', root, join(target, IMAGE_FILES.disk), DISK_SIZE], context);
  const chromium = debs.map((deb) => /^chromium_([\d.]+)/.exec(basename(deb))?.[1]).find(Boolean) ?? 'unknown';
  const manifest: Manifest = { version: 1, arch, chromium, builtAt: new Date().toISOString(), scripts: SCRIPTS };
  await writeFile(join(target, IMAGE_FILES.manifest), `${JSON.stringify(manifest)}\n`);
}

/** With private lists and an empty status file, apt downloads every dependency and leaves the system untouched. */
async function download(packages: string[], scratch: string, context: InstallContext): Promise<string[]> {
  const [archives, config] = [join(scratch, 'archives'), join(scratch, 'apt.conf')];
  for (const name of ['lists', 'archives']) await mkdir(join(scratch, name, 'partial'), { recursive: true });
  await writeFile(join(scratch, 'status'), '');
  await writeFile(
    config,
    `Dir::State "${scratch}"; Dir::State::lists "lists"; Dir::State::status "${scratch}/status";
     Dir::Cache "${scratch}"; Dir::Cache::archives "archives"; Debug::NoLocking "true";
     #clear APT::Update::Post-Invoke; #clear APT::Update::Post-Invoke-Success;\n`.replaceAll('; ', ';\n'),
  );
  // One broken source fails the update, but the others are refreshed.
  await failsInApt(runCommand(['apt-get', '-c', config, 'update'], context), context);
  const fetchOnly = ['install', '--download-only', '--yes', '--no-install-recommends'];
  await runCommand(['apt-get', '-c', config, ...fetchOnly, ...packages], context);
  return (await readdir(archives)).filter((name) => name.endsWith('.deb')).map((name) => join(archives, name));
}

async function unpack(
  debs: string[],
  root: string,
  { machine: { env }, signal, report }: InstallContext,
): Promise<void> {
  report({ kind: 'note', text: `Unpacking ${debs.length} packages` });
  for (const name of ['bin', 'sbin', 'lib', 'lib64']) {
    await mkdir(join(root, 'usr', name), { recursive: true });
    await chmod(join(root, 'usr', name), 0o755);
    await symlink(join('usr', name), join(root, name));
  }
  for (const [index, deb] of debs.entries()) {
    report({ kind: 'output', line: `${index + 1} of ${debs.length}: ${basename(deb)}` });
    await runProgram(['sh', '-c', UNPACK, deb, ...UNUSED], { env, signal, cwd: root, timeoutMs: UNPACK_TIMEOUT_MS });
    await rm(deb);
  }
}

/** Moves the kernel and the initrd's files out of the root file system, since QEMU loads them directly. */
async function extractKernel(root: string, target: string): Promise<void> {
  const [boot, modules] = [join(root, 'boot'), join(root, 'usr/lib/modules')];
  const kernel = (existsSync(boot) ? await readdir(boot) : []).find((name) => name.startsWith('vmlinuz'));
  if (!kernel) throw new Error('the packages hold no kernel');
  await rename(join(boot, kernel), join(target, IMAGE_FILES.kernel));

  const files: Record<string, Buffer> = { busybox: await readFile(join(root, 'usr/bin/busybox')) };
  const paths = await readdir(modules, { recursive: true });
  for (const [index, driver] of DRIVERS.entries()) {
    const path = paths.find((each) => basename(each).startsWith(`${driver}.ko`));
    if (path) files[`${index}-${basename(path)}`] = await readFile(join(modules, path));
  }
  await writeFile(join(target, IMAGE_FILES.initrd), cpio(files));
  await rm(modules, { recursive: true });
}
