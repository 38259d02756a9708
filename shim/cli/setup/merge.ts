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

interface Merged {
  text: string;
  /** The program of the person's own that starts the server, which was kept. */
  wrapper?: string;
  /** The words that started Porthole before, if they were others. */
  replaced?: string[];
}

export const DEFAULT_NAME = 'porthole';

const URL_KEYS = ['url', 'httpUrl', 'serverUrl'];

/** Returns `text` with the entry added or updated. */
export function withPorthole(text: string, client: Client, entry: Entry): Merged {
  const { format, envKey = 'env', passedEnvKey } = client;
  const path = [...client.servers, entry.name];
  const saved = savedEntry(text, client, entry.name);
  const { words, wrapper, replaced } = commandFor(saved, entry);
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
  return { text: merged, wrapper, replaced };
}

/** Returns `text` without the entry of this name or, with no name, without any that needs this machine's Porthole. */
export function withoutPorthole(text: string, client: Client, name?: string): { text: string; removed: string[] } {
  const { format, servers } = client;
  const isOurs = ([key, saved]: [string, unknown]) =>
    name === undefined ? key === DEFAULT_NAME || (isTable(saved) && isPlain(commandOf(saved).head)) : key === name;
  const removed = Object.entries(tableAt(format.parse(text), servers))
    .filter(isOurs)
    .map(([key]) => key);
  for (const key of removed) savedEntry(text, client, key);
  const rest = removed.reduce((edited, key) => format.remove(edited, [...servers, key]), text);
  format.parse(rest);
  return { text: rest, removed };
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

/** Parts a saved command at the `mcp` of `porthole mcp`. One that has none is all head. */
function commandOf(saved: Table): { head: string[]; tail?: string[] } {
  const words = wordsOf(saved);
  const at = words.findIndex((word, index) => word === 'mcp' && programOf(words[index - 1]).startsWith('porthole'));
  return at < 0 ? { head: words } : { head: words.slice(0, at), tail: words.slice(at + 1) };
}

const isPlain = (head: string[]) => /^(node(js)? )?porthole$/.test(head.map(programOf).join(' '));

/**
 * A plain `porthole` or `node porthole.js` is replaced by this copy. Anything else, such as `env A=1 porthole` or
 * `ssh box porthole`, stays as it is: our paths may mean nothing where it leads.
 */
function commandFor(saved: Table, { start, options }: Entry): { words: string[] } & Omit<Merged, 'text'> {
  const { head, tail } = commandOf(saved);
  const [wrapper] = head;
  const serve = ['mcp', ...withOptions(tail ?? [], options)];
  if (!wrapper || isDeepStrictEqual(head, start)) return { words: [...start, ...serve] };
  if (isPlain(head)) return { words: [...start, ...serve], replaced: head };
  if (tail) return { words: [...head, ...serve], wrapper };
  const flags = Object.keys(options).join(' and ');
  if (flags) throw new Error(`its command is your own, ${wrapper}, and has no "porthole mcp" to add ${flags} to`);
  return { words: head, wrapper };
}

function withOptions(saved: string[], options: Entry['options']): string[] {
  return Object.entries(options).reduce((words, [flag, value]) => {
    const at = words.findLastIndex((word) => word.split('=')[0] === flag);
    return at < 0 ? [...words, flag, value] : words.toSpliced(at, words[at] === flag ? 2 : 1, flag, value);
  }, saved);
}
