import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { PortholeError } from './errors.ts';
import { guardSettings, modelSettings, sessionSettings, settings, windowSettings, type Settings } from './settings.ts';

export type SettingKey = keyof Settings;

export const SETTING_KEYS: readonly SettingKey[] = settings.keyof().options;

/** The settings that one workspace may have its own value of. */
const WORKSPACE_KEYS: readonly SettingKey[] = [
  ...sessionSettings.keyof().options,
  ...guardSettings.keyof().options,
  ...modelSettings.keyof().options,
  ...windowSettings.keyof().options,
];

/** The one of `choices` that `typed` most likely stands for. */
export function nearest(typed: string, choices: readonly string[]): string {
  const plain = (word: string) => word.toLowerCase().replace(/^porthole_|[^a-z\d]/g, '');
  const [word, words] = [plain(typed.slice(0, 100)), choices.map(plain)];
  const match = words.find((choice) => choice.startsWith(word)) ?? closest(word, words);
  return choices[words.indexOf(match)] ?? typed;
}

/** `source` is where the mistake is: a file and line, a variable or a command. */
export const settingError = (source: string, problem: string): PortholeError =>
  new PortholeError('INVALID_ARGUMENT', `${source}: ${problem}`);

/** `others` are names that are not settings but are also valid in this position, for the "Did you mean" guess. */
export function checkKey(name: string, source: string, others: readonly string[] = []): SettingKey {
  const key = SETTING_KEYS.find((known) => known === name);
  if (key) return key;
  const guess = nearest(name, [...SETTING_KEYS, ...others]);
  throw settingError(source, `${show(name)} is not a setting. Did you mean "${guess}"?`);
}

export function checkWorkspaceKey(name: string, source: string): SettingKey {
  const key = checkKey(name, source);
  if (WORKSPACE_KEYS.includes(key)) return key;
  const advice = `Set it for all of them; one workspace can have its own ${WORKSPACE_KEYS.join(', ')}.`;
  throw settingError(source, `${key} cannot differ between workspaces. ${advice}`);
}

export function checkValue(key: SettingKey, value: unknown, source: string): Settings[SettingKey] {
  const { success, data, error } = settings.shape[key].safeParse(value);
  if (success) return data;
  const schema = settings.shape[key].unwrap();
  const [index] = error.issues[0]?.path ?? [];
  const isEntry = Array.isArray(value) && typeof index === 'number';
  const wrong = isEntry
    ? `${key} cannot hold ${show(value[index])}.`
    : `${key} cannot be ${key === 'modelKey' || key === 'proxy' ? 'that' : show(value)}.`;
  if (!(schema instanceof z.ZodEnum)) throw settingError(source, `${wrong} Give ${error.issues[0]?.message ?? ''}.`);
  const guess = typeof value === 'string' ? ` Did you mean "${nearest(value, schema.options)}"?` : '';
  throw settingError(source, `${wrong} Give one of ${schema.options.join(', ')}.${guess}`);
}

/** Variables and command lines hold only text, whatever the type of the setting. */
export function parseValue(key: SettingKey, typed: string, source: string): Settings[SettingKey] {
  const text = typed.trim();
  return checkValue(key, meaningOf(text, settings.shape[key].unwrap()), source);
}

function meaningOf(text: string, schema: z.ZodType): unknown {
  if (schema instanceof z.ZodNumber && /^\d+$/.test(text)) return Number(text);
  if (schema instanceof z.ZodBoolean && /^(true|on|yes|false|off|no)$/i.test(text)) return /^(t|on|y)/i.test(text);
  // People type a list as JSON too.
  if (schema instanceof z.ZodArray) return text.replace(/^\[\s*(?:("[^]*")\s*)?\]$/, '$1').match(/[^\s,"]+/g) ?? [];
  return text;
}

function show(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length > 80 ? `${json.slice(0, 80)}…` : json;
}
