// OpenSSH for the relay's tests. Installing the server's package would start a service, so it is only unpacked.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CACHE = fileURLToPath(new URL('../../node_modules/.cache', import.meta.url));
const UNPACKED = join(CACHE, 'openssh');
/** Debian 13 and Ubuntu 24.04 call the last one libtirpc3t64. */
const PACKAGES = ['openssh-server', 'openssh-client', 'libwrap0', 'libnsl2', '?and(?name(^libtirpc3),?not(?virtual))'];

function unpack() {
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(`${UNPACKED}-`);
  const run = (program, ...args) => execFileSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
  try {
    // With package lists of its own, this needs no rights.
    const own = [
      '-qq',
      '-o',
      `Dir::State::Lists=${cwd}/lists`,
      '-o',
      `Dir::Cache=${cwd}`,
      '-o',
      'APT::Sandbox::User=root',
    ];
    mkdirSync(join(cwd, 'lists', 'partial'), { recursive: true });
    run('apt-get', 'update', ...own);
    run('apt-get', 'download', ...own, ...PACKAGES);
    for (const deb of readdirSync(cwd).filter((name) => name.endsWith('.deb'))) run('dpkg', '-x', deb, 'files');
    renameSync(join(cwd, 'files'), UNPACKED);
  } catch (cause) {
    throw new Error("The relay's tests need OpenSSH's client and server. Install them.", { cause });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The programs' paths, and the variables with which they run. */
export function openSsh() {
  const root = ['/usr/sbin/sshd', '/usr/bin/ssh'].every(existsSync) ? '/' : UNPACKED;
  if (!existsSync(root)) unpack();
  const libraries = ['lib', 'usr/lib'].map((folder) => join(root, folder)).filter(existsSync);
  const folders = libraries.flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => name.includes('linux-gnu'))
      .map((name) => join(folder, name)),
  );
  return {
    sshd: join(root, 'usr/sbin/sshd'),
    ssh: join(root, 'usr/bin/ssh'),
    keygen: join(root, 'usr/bin/ssh-keygen'),
    env: root === UNPACKED ? { LD_LIBRARY_PATH: folders.join(delimiter) } : {},
  };
}

if (process.platform === 'linux' && process.argv[1] === fileURLToPath(import.meta.url)) openSsh();
