// `npm run test:apps -- [peers|exported] [PATTERN]` runs the flows whose app and title match PATTERN, or all of them.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { offline } from '../support/offline.mjs';
import { installApps } from './install.mjs';

const ROOT = join(import.meta.dirname, '../..');
const words = process.argv.slice(2);
const hasPeers = words[0] === 'peers';
const isExporting = words[0] === 'exported';
const pattern = words.slice(hasPeers || isExporting ? 1 : 0).join(' ');

installApps();
if (hasPeers) {
  const { runnerImport } = await import('vite');
  const { module } = await runnerImport(join(ROOT, 'test/support/peers.ts'));
  for (const contender of Object.values(module.CONTENDERS)) contender.script();
}

const options = ['--config', 'test/apps/vitest.config.mjs', '--testNamePattern', pattern || '.'];
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...options];
const [program, ...args] = hasPeers ? offline(vitest) : vitest;
const env = { ...process.env, APPS_PEERS: hasPeers ? '1' : '', APPS_EXPORTED: isExporting ? '1' : '' };
const { status, error } = spawnSync(program, args, { cwd: ROOT, env, stdio: 'inherit' });
if (error)
  console.error(`Cannot run ${program}: ${error.message}. The peers need Linux, with util-linux and iproute2.`);
process.exit(status ?? 1);
