// Turns an import that ends in `?script` into the bundled text of that module, for the build and for the tests.
import { build } from 'esbuild';

export const SCRIPT_SUFFIX = /\?script$/;

/**
 * @param {string} path
 * @param {string[]} [inputs] Gains the paths of the files that were bundled.
 */
export async function scriptModule(path, inputs) {
  const { outputFiles, metafile } = await build({
    entryPoints: [path.replace(SCRIPT_SUFFIX, '')],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    format: 'iife',
    globalName: 'script',
    target: 'es2022',
    // For the scripts that Node runs, in a sandbox or a VM.
    external: ['node:*'],
  });
  inputs?.push(...Object.keys(metafile.inputs));
  return `export default ${JSON.stringify(outputFiles[0]?.text)}`;
}
