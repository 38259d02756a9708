// Bundles the command and the library into dist/. `--types` adds the declaration files.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { SCRIPT_SUFFIX, scriptModule } from './bundle-script.mjs';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

/** @type {import('esbuild').Plugin} */
const scripts = {
  name: 'scripts',
  setup(bundler) {
    bundler.onResolve({ filter: SCRIPT_SUFFIX }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path),
      namespace: 'script',
    }));
    bundler.onLoad({ filter: /./, namespace: 'script' }, async ({ path }) => ({ contents: await scriptModule(path) }));
  },
};

/**
 * Parts of libraries that Porthole never reaches, and that every start would have to parse: zod's other languages,
 * chrome-remote-interface's ways to a debugging port, and the MCP server's own checker of forms.
 * @type {import('esbuild').Plugin}
 */
const withoutUnused = {
  name: 'without unused',
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js'",
    }));
    bundler.onResolve({ filter: /^(ws|\.\/devtools\.js)$/ }, ({ path, importer }) =>
      importer.includes('chrome-remote-interface') ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onResolve({ filter: /ajv-provider\.js$/ }, ({ path, importer }) =>
      /server.index\.js$/.test(importer) ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {}' }));
  },
};

/**
 * Importing one of Node's modules loads all that it could export, such as the streams behind `process.stdout`.
 * @type {import('esbuild').Plugin}
 */
const lazyBuiltins = {
  name: 'lazy builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'builtin' }));
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}')`,
    }));
  },
};

/** Large libraries that few runs reach. Each is a file of its own, so that the others need not hold it in memory. */
const RARELY_USED = ['undici', 'fast-check', 'ai', '@ai-sdk/anthropic', '@ai-sdk/openai-compatible'];

/** @type {import('esbuild').Plugin} */
const withoutRarelyUsed = {
  name: 'without rarely used',
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${RARELY_USED.join('|')})$`) }, ({ path }) => ({
      path: `./libraries/${path}.cjs`,
      external: true,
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
  sourcemap: 'linked',
  sourcesContent: false,
  define: { 'process.env.NODE_ENV': '"production"' },
  external: ['bufferutil', 'utf-8-validate'],
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  plugins: [scripts, withoutUnused],
  logLevel: 'warning',
};
await Promise.all([
  build({
    ...forNode,
    entryPoints: {
      index: 'actors/index.ts',
      sim: 'sim/index.ts',
      'sim-worker': 'sim/worker.ts',
      // For a host app that renders on a server, where Lit stands in for the DOM.
      'panel-node': 'shim/panel/index.ts',
      'html-worker': 'actors/adapters/web/html-worker.ts',
    },
    outdir: 'dist',
    splitting: true,
  }),
  build({
    ...forNode,
    entryPoints: ['shim/cli/launch.ts'],
    outfile: 'dist/porthole.js',
    banner: {},
    plugins: [lazyBuiltins],
  }),
  // One function in a plain script, as V8 can cache the code of that, but not of a module.
  build({
    ...forNode,
    entryPoints: ['shim/cli/main.ts'],
    outfile: 'dist/command.js',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { ...forNode.define, 'import.meta.url': '__url' },
    legalComments: 'linked',
    banner: { js: "(function (require, __url) { 'use strict';" },
    footer: { js: '})' },
    plugins: [scripts, withoutUnused, withoutRarelyUsed],
  }),
  build({
    ...forNode,
    entryPoints: Object.fromEntries(RARELY_USED.map((name) => [name, name])),
    outdir: 'dist/libraries',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    sourcemap: false,
    banner: {},
  }),
  // One file, as `porthole setup guest` copies it to where there is nothing else of Porthole.
  build({ ...forNode, entryPoints: ['shim/guest/main.ts'], outfile: 'dist/porthole-guest.mjs', sourcemap: false }),
]);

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

// The extension is not minified, so that whoever lends it their browser can read it.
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
cpSync('shim/extension/icon-128.png', 'dist/extension/icon-128.png');

if (process.argv.includes('--types')) {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', 'tsconfig.types.json'], { stdio: 'inherit' });
}
