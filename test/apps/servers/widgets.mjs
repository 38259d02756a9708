// Serves each file of ../pages as a page. A bundle is built on first use, and cached until its sources change.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, parse } from 'node:path';
import { build } from 'esbuild';
import mime from 'mime';

const APPS = join(import.meta.dirname, '..');
const CACHE = join(APPS, 'node_modules/.cache/pages');
const filesIn = (folder) =>
  readdirSync(join(APPS, folder))
    .filter((name) => /\.jsx?$/.test(name))
    .map((name) => join(APPS, folder, name));

const SOURCES = new Map(filesIn('pages').map((file) => [parse(file).name, file]));
const WORKERS = { monaco: { worker: 'monaco-editor/editor/editor.worker.js' } };

export const PAGES = [...SOURCES.keys()];

/** Returns the folder with the page's `main.js` and assets. */
export async function bundle(page) {
  const inputs = [SOURCES.get(page), ...filesIn('pages/shared'), join(APPS, 'package-lock.json'), import.meta.filename];
  const hash = inputs.reduce((sum, file) => sum.update(readFileSync(file)), createHash('sha256'));
  const folder = join(CACHE, `${page}-${hash.digest('hex').slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const outdir = mkdtempSync(`${folder}.part-`);
  await build({
    absWorkingDir: APPS,
    entryPoints: { main: SOURCES.get(page), ...WORKERS[page] },
    outdir,
    bundle: true,
    minify: true,
    jsx: 'automatic',
    loader: { '.ttf': 'file' },
    define: { 'process.env.NODE_ENV': '"production"' },
    logLevel: 'error',
  });
  // Another process may have built the same bundle meanwhile.
  if (existsSync(folder)) rmSync(outdir, { recursive: true });
  else renameSync(outdir, folder);
  return folder;
}

const htmlOf = (page, hasStyles) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${page}</title>
<link rel="icon" href="data:,">${hasStyles ? `<link rel="stylesheet" href="/${page}/main.css">` : ''}
<body style="font-family: sans-serif"><main></main><script src="/${page}/main.js"></script>`;

async function contentOf(path) {
  const [, page, asset] = path.split('/');
  if (page === '') return ['text/html', PAGES.map((name) => `<p><a href="/${name}">${name}</a>`).join('')];
  if (!SOURCES.has(page)) return undefined;
  const folder = await bundle(page);
  const assets = readdirSync(folder);
  if (!asset) return ['text/html', htmlOf(page, assets.includes('main.css'))];
  return assets.includes(asset) ? [mime.getType(asset), readFileSync(join(folder, asset))] : undefined;
}

export async function startWidgets() {
  const server = createServer(async (request, response) => {
    const [type, body] = (await contentOf(new URL(request.url, 'http://pages').pathname)) ?? [];
    if (type) response.writeHead(200, { 'content-type': type }).end(body);
    else response.writeHead(404).end('Not found');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
