// `npm run test:clients -- [PATTERN]` runs the cases whose client and title match PATTERN, or all of them.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { runnerImport } from 'vite';
import { offline } from '../support/offline.mjs';
import { installClients } from './install.mjs';

const ROOT = join(import.meta.dirname, '../..');
const NEEDS = 'The suite needs Linux, with util-linux, iproute2, git, bubblewrap and socat.';

const missing = ['unshare', 'ip', 'git', 'bwrap', 'socat'].filter((name) => spawnSync(name, ['--help']).error);
if (missing.length > 0) {
  console.error(`Not found on PATH: ${missing.join(', ')}. ${NEEDS}`);
  process.exit(1);
}

const { module: home } = await runnerImport(join(ROOT, 'protocol/config/home.ts'));
installClients(home.cacheFolder());

const pattern = process.argv.slice(2).join(' ') || '.';
const options = ['--config', 'test/clients/vitest.config.mjs', '--testNamePattern', pattern];
const [program, ...args] = offline([process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...options]);
process.exit(spawnSync(program, args, { cwd: ROOT, stdio: 'inherit' }).status ?? 1);
