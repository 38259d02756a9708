import { basename, resolve } from 'node:path';
import {
  checkKey,
  checkWorkspaceKey,
  parseValue,
  SETTING_KEYS,
  settingError,
  type SettingKey,
} from '../../../protocol/setting-values.ts';
import { guardSettings, modelSettings, sessionSettings, variableOf } from '../../../protocol/settings.ts';
import type { Value } from '../../../protocol/config/file-format.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { projectFolder } from '../../../protocol/config/project-folder.ts';
import { saveSetting } from '../../../protocol/config/settings-edit.ts';
import { loadSettings, settingsPath } from '../../../protocol/config/settings-file.ts';

export interface Scope {
  /** A name, or `true` for the workspace of this folder. */
  workspace?: string | true;
  yes?: boolean;
}

export function workspaceName({ workspace }: Scope): string {
  if (workspace === '') throw settingError('--workspace', 'it is empty. Give a name, or leave it out.');
  return typeof workspace === 'string' ? workspace : projectFolder();
}

export function getSetting(name: string | undefined, scope: Scope): void {
  const key = name === undefined ? undefined : checkKey(name, 'config get');
  const settings = loadSettings(homeFolder(), process.env, workspaceName(scope));
  settings.modelKey &&= '(set)';
  if (key) console.log(String(settings[key] ?? ''));
  else for (const each of SETTING_KEYS) console.log(`${each.padEnd(15)}${String(settings[each] ?? '')}`.trimEnd());
}

export function setSetting(name: string, typed: string, scope: Scope): Promise<void> {
  const { key, path } = locate(name, scope, 'config set');
  const value = parseValue(key, isRelativeProgram(key, typed) ? resolve(typed) : typed, 'config set');
  return change(key, scope, path, value);
}

export function unsetSetting(name: string, scope: Scope): Promise<void> {
  const { key, path } = locate(name, scope, 'config unset');
  return change(key, scope, path, undefined);
}

function locate(name: string, scope: Scope, source: string): { key: SettingKey; path: string[] } {
  if (scope.workspace === undefined) return { key: checkKey(name, source), path: [name] };
  return { key: checkWorkspaceKey(name, source), path: ['workspaces', workspaceName(scope), name] };
}

/** The host runs in another folder, where such a path would mean something else. */
const isRelativeProgram = (key: SettingKey, typed: string): boolean =>
  (key === 'chromium' || key === 'natsServer') && typed !== basename(typed) && !typed.startsWith('~');

async function change(key: SettingKey, scope: Scope, path: string[], value: Value): Promise<void> {
  if (key === 'keepSignedIn') {
    const { setKeepSignedIn } = await import('../common/sign-ins.ts');
    return setKeepSignedIn(workspaceName(scope), typeof value === 'boolean' ? value : undefined, scope.yes ?? false);
  }
  const home = homeFolder();
  const saved = saveSetting(home, path, value);
  if (!saved) return console.error(`${settingsPath(home)} already says so.`);
  console.error(`Saved in ${settingsPath(home)}. ${whenItApplies(key)}`);
  const overrider = overriderOf(key, scope, saved.workspaces);
  if (overrider) console.error(`${overrider} sets ${key} too, and wins over this.`);
}

function whenItApplies(key: SettingKey): string {
  if (key in guardSettings.shape) return 'It holds from now on, for browsers that are running too.';
  if (key in modelSettings.shape) return 'Agents that start from now on use it.';
  const stop = ownCommand('stop');
  return key in sessionSettings.shape
    ? `Agents that start from now on use it. A running browser keeps what it has, until you run: ${stop}`
    : `A running host keeps the old value, until you run: ${stop}`;
}

function overriderOf(key: SettingKey, scope: Scope, workspaces: Map<string, object>): string | undefined {
  const variable = variableOf(key);
  if (variable && process.env[variable]) return variable;
  const here = workspaceName(scope);
  return scope.workspace === undefined && key in (workspaces.get(here) ?? {}) ? `The workspace ${here}` : undefined;
}
