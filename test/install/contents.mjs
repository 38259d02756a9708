// Checks the installed package in the given folder: its size, its licences, and the links in its docs.
import assert from 'node:assert/strict';
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const MAX_BYTES = 25_000_000;

process.chdir(process.argv[2] ?? '.');
const paths = readdirSync('.', { recursive: true, encoding: 'utf8' });

const bytes = paths.reduce((sum, path) => sum + lstatSync(path).blocks * 512, 0);
assert.ok(bytes < MAX_BYTES, `The package takes ${bytes} bytes on disk.`);

const licenses = readFileSync('dist/THIRD-PARTY-LICENSES.txt', 'utf8');
// One from each kind of output: the command, a worker, the panel, a page's script, and the types.
for (const name of ['xstate', 'unpdf', 'lit-html', 'dom-accessibility-api', 'devtools-protocol'])
  assert.match(licenses, new RegExp(`^${name} \\d`, 'm'));

const brokenLinks = paths
  .filter((path) => path.endsWith('.md'))
  .flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?![a-z]+:)([^)#\s]+)/g)]
      .filter(([, target = '']) => !existsSync(join(dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
assert.deepEqual(brokenLinks, []);
console.log(`The package takes ${(bytes / 1e6).toFixed(1)} MB on disk.`);
