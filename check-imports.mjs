// Fails if an import goes against the layers of docs/architecture.md, or if folders import each other in a circle.
// Type imports and dynamic imports count.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';

/**
 * The subfolders of each folder, lowest first. One may import only those before it. `.` is the folder's own files.
 * @type {Record<string, string[]>}
 */
const LAYERS = {
  '.': ['protocol', 'machines', 'actors', 'sim', 'shim'],
  protocol: ['.', 'redaction', 'tools', 'config', 'transport', 'client'],
  actors: [
    'runtime',
    'adapters',
    'recording',
    'tab',
    'vm',
    'panel',
    'picker',
    'pool',
    'control',
    'workspace',
    'calls',
    'run',
    'host',
  ],
};

/** @typedef {{ parent: string, from: string, to: string, example: string }} Edge */

/**
 * Where the paths of an import part: their deepest common folder, and the subfolder that each goes on in.
 * @param {string} importer
 * @param {string} imported
 * @returns {Edge}
 */
function edgeOf(importer, imported) {
  const [from, to] = [posix.dirname(importer).split('/'), posix.dirname(imported).split('/')];
  let depth = 0;
  while (depth < from.length && from[depth] === to[depth]) depth += 1;
  const parent = from.slice(0, depth).join('/') || '.';
  return { parent, from: from[depth] ?? '.', to: to[depth] ?? '.', example: `${importer} imports ${imported}` };
}

/** @param {string} root */
function edgesIn(root) {
  const files = (LAYERS['.'] ?? [])
    .flatMap((top) =>
      readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map((name) => `${top}/${name}`),
    )
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => file.endsWith('.ts'));
  return files.flatMap((file) =>
    ts
      .preProcessFile(readFileSync(join(root, file), 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.') && !fileName.endsWith('.json'))
      .map(({ fileName }) => edgeOf(file, posix.join(posix.dirname(file), fileName)))
      .filter(({ from, to }) => from !== to),
  );
}

/** @param {Edge} edge */
function breaksOrder({ parent, from, to }) {
  const order = LAYERS[parent];
  return order !== undefined && !(order.includes(to) && order.indexOf(to) < order.indexOf(from));
}

/**
 * The shortest way from where `edge` leads back to where it starts, if there is one.
 * @param {Edge} edge
 * @param {Edge[]} edges
 */
function circleThrough(edge, edges) {
  const paths = new Map([[edge.to, [edge]]]);
  for (const [folder, path] of paths) {
    if (folder === edge.from) return path;
    for (const next of edges)
      if (next.parent === edge.parent && next.from === folder && !paths.has(next.to))
        paths.set(next.to, [...path, next]);
  }
  return undefined;
}

const edges = edgesIn(process.argv[2] ?? '.');
const distinct = [...new Map(edges.map((edge) => [`${edge.parent} ${edge.from} ${edge.to}`, edge])).values()];
const circles = distinct.flatMap((edge) => {
  const examples = LAYERS[edge.parent] ? undefined : circleThrough(edge, distinct)?.map(({ example }) => example);
  return examples ? `Folders of ${edge.parent}/ import each other in a circle:\n  ${examples.sort().join('\n  ')}` : [];
});
const problems = [...edges.filter(breaksOrder).map(({ example }) => `Against the layers: ${example}`), ...circles];
for (const problem of new Set(problems)) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
