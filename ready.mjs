// Takes a fresh clone to the point where it runs: packages, the build, then Chromium, nats-server and bubblewrap.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string[]} args */
function node(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const npm = process.env.npm_execpath;
if (!npm) throw new Error('Run this through "npm start" or "npm test".');

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json'))
  node(npm, 'ci', '--include=dev', '--ignore-scripts');
node('build.mjs');
node('dist/porthole.js', 'install', '--yes');
