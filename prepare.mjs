// Builds the package when npm packs or links it, or installs it from git. A fresh clone has no build tools yet.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const { npm_lifecycle_event: event, npm_execpath: npm = '', npm_config_global_prefix: prefix = '' } = process.env;
const isGlobal = process.env.npm_config_global === 'true' || process.env.npm_config_location === 'global';

/**
 * Writes to stderr, as the output of `npm pack` is the name of its file.
 * @param {string[]} args
 */
const node = (...args) => execFileSync(process.execPath, args, { stdio: ['ignore', 2, 2] });

function build() {
  // The flags of the npm that runs this script arrive in the environment.
  const here = ['--global=false', '--location=project', `--prefix=${process.cwd()}`, '--dry-run=false'];
  if (!existsSync('node_modules/typescript'))
    node(npm, 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', ...here);
  node('build.mjs', '--types');
}

/**
 * For a git URL, npm runs `npm install` in a temporary clone, and then packs that. Under `-g` the inner install is global
 * too (npm/cli#8440): it fetches no build tools, and turns the folder that the package is about to be unpacked in into a
 * link to the clone. This script runs once in each of the two, and undoes that in the second.
 */
function buildGlobalClone() {
  if (process.env._PACOTE_NO_PREPARE_) return;
  const target = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'porthole-browser');
  if (existsSync(target) && realpathSync(target) === realpathSync('.')) {
    unlinkSync(target);
    mkdirSync(target);
  }
  build();
}

/**
 * @param {string} from
 * @param {string} to
 */
const renameScript = (from, to) =>
  writeFileSync('package.json', readFileSync('package.json', 'utf8').replace(`"${from}":`, `"${to}":`));

if (event === 'prepack') {
  build();
  // A tarball is built already, but npm would warn whoever installs it of a `prepare` script.
  renameScript('prepare', 'prepare:clone');
} else if (event === 'postpack') renameScript('prepare:clone', 'prepare');
else if (isGlobal && basename(process.cwd()).startsWith('git-clone')) buildGlobalClone();
else build();
