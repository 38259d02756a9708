import { chmodSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import {
  checkKey,
  checkWorkspaceKey,
  parseValue,
  SETTING_KEYS,
  settingError,
  type SettingKey,
} from '../../protocol/setting-values.ts';
import { sessionSettings, VARIABLES } from '../../protocol/settings.ts';
import { homeFolder } from '../../protocol/wire/home.ts';
import { ownCommand } from '../../protocol/wire/own-command.ts';
import { projectFolder } from '../../protocol/wire/project-folder.ts';
import { loadSettings, parseSettingsFile, SETTINGS_VERSION, settingsPath } from '../../protocol/wire/settings-file.ts';
import { readTextFile, writeTextFile } from '../../protocol/wire/text-file.ts';
import { valueAt } from './formats/format.ts';
import { jsonc } from './formats/json.ts';

const STICKY_BIT = 0o1000;

export interface Scope {
  /** A name, or `true` for the workspace of this folder. */
  workspace?: string | true;
}

const workspaceName = ({ workspace }: Scope) => (typeof workspace === 'string' ? workspace : projectFolder());

export function getSetting(name: string | undefined, scope: Scope): void {
  const key = name === undefined ? undefined : checkKey(name, 'config get');
  const settings = loadSettings(homeFolder(), process.env, workspaceName(scope));
  if (key) console.log(String(settings[key] ?? ''));
  else for (const each of SETTING_KEYS) console.log(`${each.padEnd(12)}${settings[each] ?? ''}`.trimEnd());
}

export function setSetting(name: string, typed: string, scope: Scope): void {
  const { key, path } = locate(name, scope, 'config set');
  const value = parseValue(key, isRelativeProgram(key, typed) ? resolve(typed) : typed, 'config set');
  change(key, scope, (text) => {
    const hasVersion = valueAt(jsonc.parse(text), ['version']) !== undefined;
    return jsonc.set(hasVersion ? text : jsonc.set(text, ['version'], SETTINGS_VERSION), path, value);
  });
}

export function unsetSetting(name: string, scope: Scope): void {
  const { key, path } = locate(name, scope, 'config unset');
  change(key, scope, (text) => jsonc.remove(text, path));
}

function locate(name: string, scope: Scope, source: string): { key: SettingKey; path: string[] } {
  if (scope.workspace === undefined) return { key: checkKey(name, source), path: [name] };
  if (scope.workspace === '') throw settingError(source, '--workspace is empty. Give a name, or leave it out.');
  return { key: checkWorkspaceKey(name, source), path: ['workspaces', workspaceName(scope), name] };
}

/** The host runs in another folder, where such a path would mean something else. */
const isRelativeProgram = (key: SettingKey, typed: string): boolean =>
  (key === 'chromium' || key === 'natsServer') && typed !== basename(typed) && !typed.startsWith('~');

function change(key: SettingKey, scope: Scope, edit: (text: string) => string): void {
  const home = homeFolder();
  const file = readTextFile(settingsPath(home));
  let text: string;
  try {
    // Checking only the result lets a change mend the very value that is wrong.
    text = edit(file.text);
    parseSettingsFile({ ...file, text });
  } catch (error) {
    // The fault was there before: report it with the line that it has in the file as saved.
    parseSettingsFile(file);
    throw error;
  }
  if (text === file.text) return console.error(`${file.path} already says so.`);

  writeTextFile({ ...file, text }, 0o600);
  makePrivate(home);
  console.error(`Saved in ${file.path}. ${whenItApplies(key)}`);
  const overrider = overriderOf(key, scope, parseSettingsFile({ ...file, text }).workspaces);
  if (overrider) console.error(`${overrider} sets ${key} too, and wins over this.`);
}

/** A home that is someone else's, or everyone's as `/tmp` is, is not ours to close. */
function makePrivate(home: string): void {
  const { uid, mode } = statSync(home);
  if (uid === process.getuid?.() && !(mode & STICKY_BIT)) chmodSync(home, 0o700);
}

function whenItApplies(key: SettingKey): string {
  const stop = ownCommand('stop');
  return key in sessionSettings.shape
    ? `Agents that start from now on use it. A running browser keeps what it has, until you run: ${stop}`
    : `A running host keeps the old value, until you run: ${stop}`;
}

function overriderOf(key: SettingKey, scope: Scope, workspaces: Map<string, object>): string | undefined {
  if (process.env[VARIABLES[key]]) return VARIABLES[key];
  const here = workspaceName(scope);
  return scope.workspace === undefined && key in (workspaces.get(here) ?? {}) ? `The workspace ${here}` : undefined;
}
