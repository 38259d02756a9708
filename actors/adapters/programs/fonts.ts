import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findOnPath } from '../../../protocol/config/search-path.ts';
import { thisMachine, type Machine } from './machine.ts';

const LIST_TIMEOUT_MS = 20_000;
const MAX_LIST_BYTES = 16 * 2 ** 20;

/** The scripts that Porthole checks for a font, by their Unicode names, each with a fontconfig language that needs it. */
export const LANGUAGE_OF = {
  Latin: 'en',
  Han: 'zh-cn',
  Hiragana: 'ja',
  Katakana: 'ja',
  Hangul: 'ko',
  Devanagari: 'hi',
  Bengali: 'bn',
  Gurmukhi: 'pa',
  Gujarati: 'gu',
  Oriya: 'or',
  Tamil: 'ta',
  Telugu: 'te',
  Kannada: 'kn',
  Malayalam: 'ml',
  Sinhala: 'si',
  // Urdu has letters that many fonts for Arabic lack.
  Arabic: 'ur',
  Hebrew: 'he',
  Thai: 'th',
  Emoji: 'und-zsye',
};
export type Script = keyof typeof LANGUAGE_OF;

export const SCRIPTS = Object.keys(LANGUAGE_OF).filter((name): name is Script => name in LANGUAGE_OF);

/** Holds the fonts that were installed without root, their fontconfig cache, and `FONT_CONFIG`. */
export const fontFolder = (cache: string): string => join(cache, 'fonts');
export const FONT_CONFIG = 'fonts.conf';

/** The variables that add the fonts of `fontFolder` to the system's, if there are any. */
export function fontVariables(cache: string): { FONTCONFIG_FILE?: string } {
  const file = join(fontFolder(cache), FONT_CONFIG);
  return existsSync(file) ? { FONTCONFIG_FILE: file } : {};
}

/**
 * Asks fontconfig which scripts have no font. Returns undefined if it cannot be asked. The fonts in the person's home do
 * not count, as the sandbox does not see them. macOS and Windows come with fonts for every script.
 */
export async function findScriptsWithoutFont(cache: string, machine: Machine): Promise<Script[] | undefined> {
  if (machine.platform !== 'linux') return [];
  const program = findOnPath('fc-list', machine.env);
  if (!program) return undefined;
  const options = { env: fontVariables(cache), timeout: LIST_TIMEOUT_MS, maxBuffer: MAX_LIST_BYTES };
  const listing = await promisify(execFile)(program, [':', 'lang'], options).catch(() => undefined);
  const languages = new Set(listing?.stdout.split(/[\s=|]/));
  return listing && SCRIPTS.filter((script) => !languages.has(LANGUAGE_OF[script]));
}

const completeCaches = new Set<string>();

/**
 * Returns one browser's cached `findScriptsWithoutFont`. While a font is missing, each new browser asks again, since it
 * may have been installed.
 */
export function cachedScriptsWithoutFont(cache: string): () => Promise<Script[]> {
  let asked: Promise<Script[]> | undefined;
  const ask = async () => {
    const scripts = completeCaches.has(cache) ? [] : await findScriptsWithoutFont(cache, thisMachine());
    if (!scripts?.length) completeCaches.add(cache);
    return scripts ?? [];
  };
  return () => (asked ??= ask());
}
