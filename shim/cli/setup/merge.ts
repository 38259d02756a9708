import { isDeepStrictEqual } from 'node:util';
import { DESKTOP_VARIABLES } from '../../../protocol/client/desktop.ts';
import { isTable, valueAt } from '../../../protocol/config/file-format.ts';
import type { Client } from './clients.ts';

/** The absolute paths that start Porthole. A client has a PATH of its own, often without the person's Node. */
export interface Launcher {
  node: string;
  script: string;
  /** Clients drop the variables that the home is found by, and another home would have none of the person's rules. */
  home: string;
  /** The person named this home with `PORTHOLE_HOME`, so it replaces one that the entry has already. */
  isHomeNamed?: boolean;
}

/** Returns `text`, a client's configuration, with Porthole's entry added or updated. */
export function withPorthole(text: string, client: Client, { node, script, home, isHomeNamed }: Launcher): string {
  const { format, envKey = 'env', passedEnvKey } = client;
  const path = [...client.servers, 'porthole'];
  const entry = entryAt(format.parse(text), path);
  if ('url' in entry) throw new Error(`${path.join('.')} is another server, with a url`);

  const launch = Object.entries(client.launch(node, [script, 'mcp', ...optionsIn(entry)]));
  const changes = [
    ...launch.filter(([key, value]) => !isDeepStrictEqual(entry[key], value)),
    ...Object.entries(client.timeouts).filter(([key, least]) => !(Number(entry[key]) >= least)),
  ];
  let merged = changes.reduce((edited, [key, value]) => format.set(edited, [...path, key], value), text);
  const passed = passedEnvKey && withDesktopVariables(entry[passedEnvKey]);
  if (passed) merged = format.set(merged, [...path, passedEnvKey], passed);
  const savedHome = entryAt(entry, [envKey]).PORTHOLE_HOME;
  if (savedHome !== home && (isHomeNamed || !savedHome))
    merged = format.set(merged, [...path, envKey, 'PORTHOLE_HOME'], home);
  // Check that the result parses: a broken file would disable the person's other servers too.
  format.parse(merged);
  return merged;
}

/** The window cannot open without these. Returns undefined if the list has them, or holds more than names. */
function withDesktopVariables(listed: unknown = []): string[] | undefined {
  if (!Array.isArray(listed) || !listed.every((name) => typeof name === 'string')) return undefined;
  const missing = DESKTOP_VARIABLES.filter((name) => !listed.includes(name));
  return missing.length > 0 ? [...listed, ...missing] : undefined;
}

function entryAt(document: unknown, path: string[]): Record<string, unknown> {
  return path.reduce<Record<string, unknown>>(
    (table, key) => {
      const value = valueAt(table, [key]);
      if (value !== undefined && !isTable(value)) throw new Error(`${key} should hold named entries`);
      return value ?? {};
    },
    isTable(document) ? document : {},
  );
}

/** What the person added after `mcp`, such as `--workspace NAME`. */
function optionsIn({ command, args }: Record<string, unknown>): string[] {
  const words = [command, args].flat().filter((word) => typeof word === 'string');
  return words.includes('mcp') ? words.slice(words.indexOf('mcp') + 1) : [];
}
