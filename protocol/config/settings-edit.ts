import { chmodSync, statSync } from 'node:fs';
import { valueAt, type Value } from './file-format.ts';
import { jsonc } from './json-format.ts';
import { parseSettingsFile, SETTINGS_VERSION, settingsPath, type SavedSettings } from './settings-file.ts';
import { readTextFile, writeTextFile } from './text-file.ts';

const STICKY_BIT = 0o1000;

/** Saves `value` at `path` in the settings file, or removes what is there. Gives nothing if the file already says so. */
export function saveSetting(home: string, path: readonly string[], value: Value): SavedSettings | undefined {
  const file = readTextFile(settingsPath(home));
  let text: string;
  let saved: SavedSettings;
  try {
    // Checking only the result lets a change mend the very value that is wrong.
    text = value === undefined ? jsonc.remove(file.text, path) : jsonc.set(withVersion(file.text), path, value);
    saved = parseSettingsFile({ ...file, text });
  } catch (error) {
    // The fault was there before: report it with the line that it has in the file as saved.
    parseSettingsFile(file);
    throw error;
  }
  if (text === file.text) return undefined;
  writeTextFile({ ...file, text }, 0o600);
  makePrivate(home);
  return saved;
}

const withVersion = (text: string): string =>
  valueAt(jsonc.parse(text), ['version']) === undefined ? jsonc.set(text, ['version'], SETTINGS_VERSION) : text;

/** A home that is someone else's, or everyone's as `/tmp` is, is not ours to close. */
function makePrivate(home: string): void {
  const { uid, mode } = statSync(home);
  if (uid === process.getuid?.() && !(mode & STICKY_BIT)) chmodSync(home, 0o700);
}
