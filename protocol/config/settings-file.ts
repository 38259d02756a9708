import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { getNodeValue, parseTree, printParseErrorCode, stripComments, type Node, type ParseError } from 'jsonc-parser';
import {
  checkKey,
  checkValue,
  checkWorkspaceKey,
  parseValue,
  SETTING_KEYS,
  settingError,
  type SettingKey,
} from '../setting-values.ts';
import { settings, variableOf, VARIABLES, type Settings } from '../settings.ts';
import type { Environment } from './home.ts';
import { savedNameOf } from './private-workspace.ts';
import { lineAt, readTextFile, type TextFile } from './text-file.ts';

export const SETTINGS_VERSION = 1;

/** Checked values from one source, without defaults. */
type Layer = Partial<Record<SettingKey, unknown>>;

export interface SavedSettings {
  shared: Layer;
  workspaces: Map<string, Layer>;
}

export const settingsPath = (home: string): string => join(home, 'settings.json');

/**
 * Returns the effective settings. Precedence: the environment, `workspace`'s section of `settings.json`, the rest of
 * that file, the defaults.
 */
export const loadSettings = (home: string, env: Environment = process.env, workspace?: string): Settings =>
  effectiveSettings(readSavedSettings(home), env, workspace);

export const readSavedSettings = (home: string): SavedSettings => parseSettingsFile(readSettingsText(home));

/** Throws for a file that is there but has no content, as after an interrupted save: it may have held rules. */
export function readSettingsText(home: string): TextFile {
  const path = settingsPath(home);
  const exists = existsSync(path);
  const file = readTextFile(path);
  if (!exists || stripComments(file.text).trim()) return file;
  parseJson(file);
  const problem = file.text.trim() ? 'the file holds only comments' : 'the file is empty';
  throw settingError(path, `${problem}, as after a save that was cut short. Restore it, or write {} for the defaults.`);
}

export function effectiveSettings(saved: SavedSettings, env: Environment, workspace?: string): Settings {
  const { shared, workspaces } = saved;
  const [folders, own] =
    workspace === undefined ? [] : [workspaces.get(savedNameOf(workspace)), workspaces.get(workspace)];
  // A private workspace follows its folder's rules, but never keeps sign-ins because that folder does.
  const inherited = { ...folders, keepSignedIn: undefined };
  return settings.parse({ ...shared, ...inherited, ...own, ...readVariables(env) });
}

function readVariables(env: Environment): Layer {
  rejectMisspeltVariables(env);
  const layer: Layer = {};
  for (const key of SETTING_KEYS) {
    const variable = variableOf(key);
    const text = variable && env[variable];
    if (text) layer[key] = parseValue(key, text, variable);
  }
  return layer;
}

/**
 * Rejects only near misses: not every PORTHOLE_ variable is a setting, but a typo in one could leave the network open.
 */
function rejectMisspeltVariables(env: Environment): void {
  const known: string[] = Object.values(VARIABLES);
  for (const name of Object.keys(env)) {
    if (!name.startsWith('PORTHOLE_') || known.includes(name) || !env[name]) continue;
    const meant = known.find((variable) => distance(variable, name) <= 2);
    if (meant) throw settingError(name, `there is no such variable. Did you mean ${meant}?`);
  }
}

export function parseSettingsFile(file: TextFile): SavedSettings {
  const saved: SavedSettings = { shared: {}, workspaces: new Map() };
  const root = parseJson(file);
  const members = root ? membersOf(file, root, 'the file') : [];
  // The version comes first, as a newer file may well hold keys that are unknown here.
  const version = members.find(({ name }) => name === 'version');
  if (version) checkVersion(version);

  for (const { name, node, source } of members.filter((member) => member !== version)) {
    if (name === 'workspaces') {
      for (const workspace of membersOf(file, node, name))
        saved.workspaces.set(workspace.name, parseWorkspace(file, workspace));
    } else {
      const key = checkKey(name, source, ['version', 'workspaces']);
      if (key === 'keepSignedIn')
        throw settingError(source, `${key} is for one workspace at a time. Move it under "workspaces".`);
      saved.shared[key] = checkValue(key, getNodeValue(node), source);
    }
  }
  return saved;
}

function parseWorkspace(file: TextFile, workspace: Member): Layer {
  const layer: Layer = {};
  for (const { name, node, source } of membersOf(file, workspace.node, `workspace "${workspace.name}"`)) {
    const key = checkWorkspaceKey(name, source);
    layer[key] = checkValue(key, getNodeValue(node), source);
  }
  return layer;
}

function checkVersion({ node, source }: Member): void {
  const version: unknown = getNodeValue(node);
  if (version === SETTINGS_VERSION) return;
  if (typeof version !== 'number' || !Number.isInteger(version) || version < SETTINGS_VERSION) {
    throw settingError(source, `version is the number of this file's format. Set it to ${SETTINGS_VERSION}.`);
  }
  const problem = `a newer Porthole wrote this file (version ${version}; this one reads version ${SETTINGS_VERSION}).`;
  throw settingError(source, `${problem} Upgrade Porthole, or give this one a PORTHOLE_HOME of its own.`);
}

interface Member {
  name: string;
  node: Node;
  source: string;
}

const sourceAt = ({ path, text }: TextFile, offset: number): string => `${path}, line ${lineAt(text, offset)}`;

function parseJson(file: TextFile): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(file.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return root;
  const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw settingError(sourceAt(file, first.offset), `this is not JSON (${reason.toLowerCase()}). Fix that line.`);
}

function membersOf(file: TextFile, object: Node, label: string): Member[] {
  if (object.type !== 'object') {
    throw settingError(sourceAt(file, object.offset), `${label} must be an object. Put its contents in { }.`);
  }
  const members = new Map<string, Member>();
  for (const { children: [key, node] = [], offset } of object.children ?? []) {
    const [name, source] = [String(key?.value), sourceAt(file, offset)];
    if (members.has(name)) throw settingError(source, `"${name}" is there twice. Remove one of the two.`);
    if (node) members.set(name, { name, node, source });
  }
  return [...members.values()];
}
