// Writes dist/types: the declarations that the package's exports reach, with those of the bundled libraries that they name.
// So the package needs no dependency for its types either.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire, isBuiltin } from 'node:module';
import { posix, relative, resolve as absolute } from 'node:path';
import ts from 'typescript';

/** The `outDir` of tsconfig.types.json. */
const EMITTED = 'dist/emitted';
const RESOLUTION = { moduleResolution: ts.ModuleResolutionKind.Bundler };

/**
 * Every copy is an ES module, whatever its package made it.
 * @param {string} source
 */
const copyOf = (source) =>
  source
    .replace(EMITTED, 'dist/types')
    .replace(/^node_modules/, 'dist/types/vendor')
    .replaceAll('/node_modules/', '/')
    .replace(/\.d\.[cm]ts$/, '.d.ts');

/**
 * @param {string} specifier
 * @param {string} importer
 */
function resolve(specifier, importer) {
  const found = ts.resolveModuleName(specifier, absolute(importer), RESOLUTION, {
    ...ts.sys,
    realpath: undefined,
  }).resolvedModule;
  if (!found?.extension.startsWith('.d.')) throw new Error(`${importer} imports ${specifier}, which has no types.`);
  // Zod points at its CommonJS declarations, and has those of its ES modules beside them.
  const esm = found.resolvedFileName.replace(/\.d\.cts$/, '.d.ts');
  return relative('.', existsSync(esm) ? esm : found.resolvedFileName).replaceAll('\\', '/');
}

/**
 * The names of the modules that a file imports, in order. `ts.preProcessFile` misses `export * as`.
 * @param {string} path
 * @param {string} text
 */
function specifiersIn(path, text) {
  /** @type {ts.StringLiteral[]} */
  const found = [];
  /** @param {ts.Node} node */
  function visit(node) {
    const isFrom = ts.isImportDeclaration(node) || ts.isExportDeclaration(node);
    const inline = ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument) ? node.argument.literal : undefined;
    const specifier = isFrom ? node.moduleSpecifier : inline;
    if (specifier && ts.isStringLiteral(specifier)) found.push(specifier);
    ts.forEachChild(node, visit);
  }
  visit(ts.createSourceFile(path, text, ts.ScriptTarget.Latest));
  return found;
}

/**
 * Returns the paths of the files that were copied.
 * @param {string[]} entries
 */
export async function buildTypes(entries) {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', 'tsconfig.types.json'], { stdio: 'inherit' });

  const sources = new Set(entries.map((entry) => `${EMITTED}/${entry.replace(/\.ts$/, '.d.ts')}`));
  for (const source of sources) {
    let text = await readFile(source, 'utf8');
    for (const { text: specifier, end } of specifiersIn(source, text).reverse()) {
      if (isBuiltin(specifier)) continue;
      const imported = resolve(specifier, source);
      sources.add(imported);
      const path = posix.relative(posix.dirname(copyOf(source)), copyOf(imported)).replace(/\.d\.ts$/, '.js');
      const [before, after] = [text.slice(0, end - 1 - specifier.length), text.slice(end - 1)];
      text = `${before}${path.startsWith('.') ? '' : './'}${path}${after}`;
    }
    await mkdir(posix.dirname(copyOf(source)), { recursive: true });
    await writeFile(copyOf(source), text.replace(/^\/\/# sourceMappingURL=.*/m, ''));
  }
  await rm(EMITTED, { recursive: true });
  return [...sources];
}
