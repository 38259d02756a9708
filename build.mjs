// Bundles the command and the library into dist/. `--types` adds the declaration files, and `--maps` source maps.
import { readFileSync, writeFileSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { basename, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';
import { buildLicenses } from './build-licenses.mjs';
import { SCRIPT_SUFFIX, scriptModule } from './bundle-script.mjs';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
await rm('dist', { recursive: true, force: true });

/**
 * The paths of all that goes into dist/.
 * @type {string[]}
 */
const inputs = [];

/** @param {import('esbuild').BuildOptions} options */
async function build(options) {
  const { metafile } = await esbuild.build({ ...options, metafile: true });
  inputs.push(...Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)));
}

/** @type {import('esbuild').Plugin} */
const scripts = {
  name: 'scripts',
  setup(bundler) {
    bundler.onResolve({ filter: SCRIPT_SUFFIX }, ({ path, resolveDir }) => ({
      // The name appears in the bundle, which must not depend on where it was built.
      path: relative('.', resolve(resolveDir, path)),
      namespace: 'script',
    }));
    bundler.onLoad({ filter: /./, namespace: 'script' }, async ({ path }) => ({
      contents: await scriptModule(resolve(path), inputs),
    }));
  },
};

// Dependencies are bundled too: resolving and reading them one by one would double the time a shim takes to start.
/** @type {import('esbuild').BuildOptions} */
const forNode = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  sourcemap: process.argv.includes('--maps'),
  sourcesContent: false,
  define: { 'process.env.NODE_ENV': '"production"' },
  external: ['bufferutil', 'utf-8-validate'],
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  plugins: [scripts],
  logLevel: 'warning',
};
await Promise.all([
  build({ ...forNode, entryPoints: ['shim/library/load.ts'], outfile: 'dist/index.js', banner: {} }),
  build({
    ...forNode,
    entryPoints: {
      sim: 'sim/index.ts',
      'sim-worker': 'sim/worker.ts',
      mutate: 'sim/mutation/main.ts',
      // For a host app that renders on a server, where Lit stands in for the DOM.
      'panel-node': 'shim/panel/index.ts',
      'html-worker': 'actors/adapters/web/html-worker.ts',
      'diff-worker': 'actors/adapters/page/reading/diff-worker.ts',
      'pdf-worker': 'actors/adapters/page/reading/pdf-worker.ts',
    },
    outdir: 'dist',
    splitting: true,
  }),
  // With `require`, the launcher loads one of Node's modules only when the part that uses it runs.
  build({
    ...forNode,
    entryPoints: ['shim/cli/launch.ts'],
    outfile: 'dist/porthole.js',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { ...forNode.define, 'import.meta.url': '__url' },
    banner: { js: 'const require = process.getBuiltinModule, __url = import.meta.url;' },
  }),
  // The command is one function in a classic script, because Node 20 has a code cache for scripts but not for modules.
  // With the cache (shim/cli/code-cache.ts), launch to first page takes about a fifth less time.
  // The library is in it too, so that the package holds the host once. Only the part that is asked for runs.
  build({
    ...forNode,
    stdin: {
      contents: "__exports = __isLibrary ? require('./shim/library/index.ts') : require('./shim/cli/main.ts');",
      resolveDir: '.',
    },
    outfile: 'dist/command.js',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { ...forNode.define, 'import.meta.url': '__url' },
    legalComments: 'linked',
    banner: { js: "(function (require, __url, __isLibrary) { 'use strict'; let __exports;" },
    footer: { js: 'return __exports; })' },
  }),
  // One self-contained file, which `porthole setup guest` copies into a VM or container.
  build({ ...forNode, entryPoints: ['shim/guest/main.ts'], outfile: 'dist/porthole-guest.mjs', sourcemap: false }),
]);

// One other character would double the memory that the command's text takes in every process.
const command = readFileSync('dist/command.js', 'utf8');
const strayAt = command.search(/\P{ASCII}/u);
if (strayAt >= 0) throw new Error(`Write the last character as an escape: ${command.slice(strayAt - 60, strayAt + 1)}`);

// These run in the person's browser: the panel for any host app, and the app of `porthole open`.
await build({
  entryPoints: {
    panel: 'shim/panel/index.ts',
    'app/app': 'shim/panel/app/main.ts',
    'app/index': 'shim/panel/app/index.html',
    'app/icon': 'shim/panel/app/icon.svg',
  },
  outdir: 'dist',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});

// The extension is not minified, so that anyone who installs it can read it.
await build({
  entryPoints: ['worker.ts', 'pages/*.html', 'pages/style.css', 'pages/settings.ts', 'pages/side-panel.ts'].map(
    (file) => `shim/extension/${file}`,
  ),
  entryNames: '[name]',
  outdir: 'dist/extension',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'chrome125',
  loader: { '.html': 'copy' },
  logLevel: 'warning',
});
const [extension, { version }] = ['shim/extension/manifest.json', 'package.json'].map((path) =>
  JSON.parse(readFileSync(path, 'utf8')),
);
writeFileSync('dist/extension/manifest.json', JSON.stringify({ ...extension, version }, undefined, 2));
await cp('shim/extension/icon-128.png', 'dist/extension/icon-128.png');

// An audit reads these scripts when it needs them. axe-core is under the MPL, so it stays an unchanged file of its own.
for (const [name, ...files] of [
  ['axe-core', 'axe.min.js', 'LICENSE', 'LICENSE-3RD-PARTY.txt'],
  ['web-vitals', 'dist/web-vitals.iife.js', 'LICENSE'],
])
  for (const file of files) await cp(`node_modules/${name}/${file}`, `dist/vendor/${name}/${basename(file)}`);

if (process.argv.includes('--types')) {
  const { buildTypes } = await import('./build-types.mjs');
  inputs.push(...(await buildTypes(['shim/library/index.ts', 'shim/panel/index.ts', 'sim/index.ts'])));
}
buildLicenses(inputs);
