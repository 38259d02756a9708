import { chmodSync, statSync } from 'node:fs';
import { valueAt, type Value } from './file-format.ts';
import { jsonc } from './json-format.ts';
import { parseSettingsFile, readSettingsText, SETTINGS_VERSION, type SavedSettings } from './settings-file.ts';
import { writeTextFile } from './text-file.ts';

const STICKY_BIT = 0o1000;

/** Saves `value` at `path` in the settings file; undefined removes the key. Returns undefined if nothing changed. */
export function saveSetting(home: string, path: readonly string[], value: Value): SavedSettings | undefined {
  const file = readSettingsText(home);
  let text: string;
  let saved: SavedSettings;
  try {
    // Only the result is validated, so that a change can fix an invalid value.
    text = value === undefined ? jsonc.remove(file.text, path) : jsonc.set(withVersion(file.text), path, value);
    saved = parseSettingsFile({ ...file, text });
  } catch (error) {
    // If the file was already invalid, report that error, with its line number in the saved file.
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

/** Leaves the mode alone if the home belongs to another user, or is shared as `/tmp` is. */
function makePrivate(home: string): void {
  const { uid, mode } = statSync(home);
  if (uid === process.getuid?.() && !(mode & STICKY_BIT)) chmodSync(home, 0o700);
}
