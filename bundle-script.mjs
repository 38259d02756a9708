// Turns an import that ends in `?script` into the bundled text of that module, for the build and for the tests.
import { build } from 'esbuild';

export const SCRIPT_SUFFIX = /\?script$/;

/** @param {string} path */
export async function scriptModule(path) {
  const { outputFiles } = await build({
    entryPoints: [path.replace(SCRIPT_SUFFIX, '')],
    bundle: true,
    minify: true,
    write: false,
    format: 'iife',
    globalName: 'script',
    target: 'es2022',
    // For the scripts that Node runs, in a sandbox or a VM.
    external: ['node:*'],
  });
  return `export default ${JSON.stringify(outputFiles[0]?.text)}`;
}
