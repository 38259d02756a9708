import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import {
  checkKey,
  checkWorkspaceKey,
  parseValue,
  SETTING_KEYS,
  type SettingKey,
} from '../../../protocol/setting-values.ts';
import {
  guardSettings,
  modelSettings,
  sessionSettings,
  variableOf,
  windowSettings,
} from '../../../protocol/settings.ts';
import type { Value } from '../../../protocol/config/file-format.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { loadSettings, settingsPath } from '../../../protocol/config/settings-file.ts';
import { FOLDER_OPTION, workspaceName, YES_OPTION, type Scope } from '../common/options.ts';

export function configCommand(program: Command): void {
  const config = program.command('config').description('Read or change the settings.');
  const command = (usage: string, description: string) =>
    config
      .command(usage)
      .description(description)
      .option('--workspace [name]', "for one workspace; without a name, the project folder's")
      .option(...FOLDER_OPTION)
      .option(...YES_OPTION);

  command('get [key]', "Print a setting's effective value, or all of them.").action(getSetting);
  command('set <key> <value>', 'Save a value, for every workspace unless --workspace or --folder is given.').action(
    setSetting,
  );
  command('unset <key>', 'Remove a saved value.').action(unsetSetting);
}

function getSetting(name: string | undefined, scope: Scope): void {
  const key = name === undefined ? undefined : checkKey(name, 'config get');
  const settings = loadSettings(homeFolder(), process.env, workspaceName(scope));
  settings.modelKey &&= '(set)';
  settings.proxy &&= settings.proxy.replace(/[^/]*@/, '(password)@');
  if (key) return console.log(String(settings[key] ?? ''));
  const width = Math.max(...SETTING_KEYS.map((each) => each.length));
  for (const each of SETTING_KEYS) console.log(`${each.padEnd(width)}  ${String(settings[each] ?? '')}`.trimEnd());
}

async function setSetting(name: string, typed: string, scope: Scope): Promise<void> {
  const { key, path } = locate(name, scope, 'config set');
  const value = parseValue(key, isRelativePath(key, typed) ? resolve(typed) : typed, 'config set');
  if (key === 'extraCaCerts')
    (await import('../../../actors/adapters/egress/outbound.ts')).readExtraRoots({ extraCaCerts: String(value) });
  return change(key, scope, path, value);
}

function unsetSetting(name: string, scope: Scope): Promise<void> {
  const { key, path } = locate(name, scope, 'config unset');
  return change(key, scope, path, undefined);
}

const isForAll = ({ workspace, folder }: Scope): boolean => workspace === undefined && folder === undefined;

function locate(name: string, scope: Scope, source: string): { key: SettingKey; path: string[] } {
  if (isForAll(scope)) return { key: checkKey(name, source), path: [name] };
  return { key: checkWorkspaceKey(name, source), path: ['workspaces', workspaceName(scope), name] };
}

/** A relative path is saved as an absolute one, because the host runs in another folder. */
const isRelativePath = (key: SettingKey, typed: string): boolean =>
  !typed.startsWith('~') &&
  (key === 'extraCaCerts' || ((key === 'chromium' || key === 'natsServer') && typed !== basename(typed)));

async function change(key: SettingKey, scope: Scope, path: string[], value: Value): Promise<void> {
  if (key === 'keepSignedIn') {
    const { setKeepSignedIn } = await import('../common/sign-ins.ts');
    return setKeepSignedIn(workspaceName(scope), typeof value === 'boolean' ? value : undefined, scope.yes ?? false);
  }
  const home = homeFolder();
  const { saveSetting } = await import('../../../protocol/config/settings-edit.ts');
  const saved = saveSetting(home, path, value);
  if (!saved) return console.error(`${settingsPath(home)} already says so.`);
  console.error(`Saved in ${settingsPath(home)}. ${whenItApplies(key)}`);
  const overrider = overriderOf(key, scope, saved.workspaces);
  if (overrider) console.error(`${overrider} sets ${key} too, and wins over this.`);
}

function whenItApplies(key: SettingKey): string {
  if (key in guardSettings.shape) return 'It holds from now on, for browsers that are running too.';
  if (key in modelSettings.shape || key in windowSettings.shape || key === 'maxResultBytes')
    return 'Agents that start from now on use it.';
  const stop = ownCommand('stop');
  return key in sessionSettings.shape
    ? `Agents that start from now on use it. A running browser keeps what it has, until you run: ${stop}`
    : `A running host keeps the old value, until you run: ${stop}`;
}

function overriderOf(key: SettingKey, scope: Scope, workspaces: Map<string, object>): string | undefined {
  const variable = variableOf(key);
  if (variable && process.env[variable]) return variable;
  const here = workspaceName(scope);
  return isForAll(scope) && key in (workspaces.get(here) ?? {}) ? `The workspace ${here}` : undefined;
}
