// Edits Porthole's entry in the text of a client's configuration.
import { win32 } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DESKTOP_VARIABLES } from '../../../protocol/client/desktop.ts';
import { isTable, valueAt, type Value } from '../../../protocol/config/file-format.ts';
import type { Client } from './clients.ts';

type Table = Record<string, unknown>;
type Change = [path: string[], value: Value];

export interface Entry {
  /** The server's name in the client. */
  name: string;
  /** The words that start Porthole, up to `mcp`. */
  start: string[];
  /** Options of `porthole mcp`, by flag. Each replaces the same one in the saved entry. */
  options: Record<string, string>;
  /** Variables that the entry gets unless it has them. */
  variables: Record<string, string>;
  /** Variables that the person named, which replace the entry's own. */
  namedVariables: Record<string, string>;
}

export interface Merged {
  text: string;
  /** The program of the person's own that starts the server, which was kept. */
  wrapper?: string;
}

const URL_KEYS = ['url', 'httpUrl', 'serverUrl'];

/** Returns `text` with the entry added or updated. */
export function withPorthole(text: string, client: Client, entry: Entry): Merged {
  const { format, envKey = 'env', passedEnvKey } = client;
  const path = [...client.servers, entry.name];
  const saved = savedEntry(text, client, entry.name);
  const { words, wrapper } = commandFor(saved, entry);
  const [command = '', ...args] = words;
  const env = tableAt(saved, [envKey]);
  const passed = passedEnvKey && withDesktopVariables(saved[passedEnvKey]);

  const keys = {
    ...(wrapper && isDeepStrictEqual(words, wordsOf(saved)) ? {} : client.launch(command, args)),
    ...Object.fromEntries(Object.entries(client.timeouts).filter(([key, least]) => !(Number(saved[key]) >= least))),
    ...missingFrom(saved, client.defaults ?? {}),
    ...(passed && { [passedEnvKey]: passed }),
  };
  const variables = { ...missingFrom(env, entry.variables), ...entry.namedVariables };
  const changes = [
    ...Object.entries(keys).map(([key, value]): Change => [[key], value]),
    ...Object.entries(variables).map(([name, value]): Change => [[envKey, name], value]),
  ].filter(([key, value]) => !isDeepStrictEqual(valueAt(saved, key), value));
  const merged = changes.reduce((edited, [key, value]) => format.set(edited, [...path, ...key], value), text);
  // Check that the result parses: a broken file would disable the person's other servers too.
  format.parse(merged);
  return { text: merged, wrapper };
}

/** Returns `text` without the entry of this name. */
export function withoutPorthole(text: string, client: Client, name: string): string {
  savedEntry(text, client, name);
  const rest = client.format.remove(text, [...client.servers, name]);
  client.format.parse(rest);
  return rest;
}

function savedEntry(text: string, { format, servers }: Client, name: string): Table {
  const saved = tableAt(format.parse(text), [...servers, name]);
  if (URL_KEYS.some((key) => key in saved))
    throw new Error(`${[...servers, name].join('.')} is another server, with a url`);
  return saved;
}

function tableAt(document: unknown, path: string[]): Table {
  return path.reduce<Table>(
    (table, key) => {
      const value = valueAt(table, [key]);
      if (value !== undefined && !isTable(value)) throw new Error(`${key} should hold named entries`);
      return value ?? {};
    },
    isTable(document) ? document : {},
  );
}

const missingFrom = (saved: Table, wanted: Record<string, Value>) =>
  Object.fromEntries(Object.entries(wanted).filter(([key]) => (saved[key] ?? '') === ''));

/** The window cannot open without these. Returns undefined if the list has them, or holds more than names. */
function withDesktopVariables(listed: unknown = []): string[] | undefined {
  if (!Array.isArray(listed) || !listed.every((name) => typeof name === 'string')) return undefined;
  const missing = DESKTOP_VARIABLES.filter((name) => !listed.includes(name));
  return missing.length > 0 ? [...listed, ...missing] : undefined;
}

const wordsOf = ({ command, args }: Table): string[] =>
  [command, args].flat().flatMap((word) => (typeof word === 'string' || typeof word === 'number' ? String(word) : []));

/** `win32.basename` takes either kind of slash. */
const programOf = (word = '') => win32.basename(word).replace(/\.(js|exe|cmd)$/i, '');

/**
 * A plain `porthole` or `node porthole.js` is replaced by this copy. Anything else, such as `env A=1 porthole` or
 * `ssh box porthole`, stays as it is: our paths may mean nothing where it leads.
 */
function commandFor(saved: Table, { start, options }: Entry): { words: string[]; wrapper?: string } {
  const words = wordsOf(saved);
  const at = words.findIndex((word, index) => word === 'mcp' && programOf(words[index - 1]).startsWith('porthole'));
  const [head, tail] = at < 0 ? [words, []] : [words.slice(0, at), words.slice(at + 1)];
  const serve = ['mcp', ...withOptions(tail, options)];
  if (/^((node(js)? )?porthole)?$/.test(head.map(programOf).join(' '))) return { words: [...start, ...serve] };
  if (at >= 0) return { words: [...head, ...serve], wrapper: head[0] };
  const flags = Object.keys(options).join(' and ');
  if (flags) throw new Error(`its command is your own, ${head[0] ?? ''}, and has no "porthole mcp" to add ${flags} to`);
  return { words, wrapper: head[0] };
}

function withOptions(saved: string[], options: Entry['options']): string[] {
  return Object.entries(options).reduce((words, [flag, value]) => {
    const at = words.findLastIndex((word) => word.split('=')[0] === flag);
    return at < 0 ? [...words, flag, value] : words.toSpliced(at, words[at] === flag ? 2 : 1, flag, value);
  }, saved);
}
