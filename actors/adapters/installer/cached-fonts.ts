import { mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { findOnPath } from '../../../protocol/config/search-path.ts';
import { FONT_CONFIG, fontFolder, fontVariables } from '../programs/fonts.ts';
import { runCommand, type InstallContext } from './install-method.ts';

const escapeXml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Moves the fonts under `unpacked` into the cache, each atomically, and makes fontconfig find them there. */
export async function addFontsToCache(unpacked: string, context: InstallContext): Promise<void> {
  const { cache, machine } = context;
  const folder = fontFolder(cache);
  const [files, index] = [join(folder, 'files'), join(folder, 'index')];
  await mkdir(files, { recursive: true });
  for (const path of await readdir(unpacked, { recursive: true }))
    if (/\.(ttf|ttc|otf)$/.test(path)) await rename(join(unpacked, path), join(files, basename(path)));

  const config = `<fontconfig>
  <cachedir>${escapeXml(index)}</cachedir>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir>${escapeXml(files)}</dir>
</fontconfig>\n`;
  await writeFile(join(unpacked, FONT_CONFIG), config);
  await rename(join(unpacked, FONT_CONFIG), join(folder, FONT_CONFIG));

  // The sandbox cannot write the index, so without one every launch would scan the fonts.
  const indexer = findOnPath('fc-cache', machine.env);
  const env = { ...machine.env, ...fontVariables(cache) };
  if (indexer) await runCommand([indexer, '--force', files], { ...context, machine: { ...machine, env } });
}
