import { z } from 'zod';
import { PortholeError } from '../errors.ts';
import { tools, type ToolName } from '../tools/catalog.ts';
import { BROWSERS } from './browsers.ts';
import type { SessionOptions } from './session-options.ts';

/** How the person sees an agent that calls from a shell. */
export const SHELL_AGENT = 'porthole call';

interface CallArguments extends SessionOptions {
  session: string;
  args: Record<string, unknown>;
}

const unwrap = (field: z.ZodType | undefined) => (field instanceof z.ZodOptional ? field.unwrap() : field);
const camelCase = (flag: string) => flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

/** Finds the tool's name among the words after `call`. Options that come before it are put first among the rest. */
export function splitCallCommand(words: string[]): { name: string; words: string[] } {
  let at = 0;
  for (let option; (option = /^--(?:workspace|folder|session|browser)(=|$)/.exec(words[at] ?? ''));)
    at += option[1] ? 1 : 2;
  const [name, ...rest] = words.slice(at);
  if (!name || asksForHelp(rest)) fail('No tool is called.');
  return { name, words: [...words.slice(0, at), ...rest] };
}

export const asksForHelp = (words: string[]): boolean => words.length === 1 && /^(-h|--help)$/.test(words.join());

/**
 * Parses a tool's arguments from the command line: `--name value` or `--name=value`, a boolean flag by itself, a list
 * by repeating its flag, and the required arguments by position. Values stay strings; the host coerces them, as it does
 * a model's.
 */
export function parseCallArguments(tool: ToolName, words: string[]): CallArguments {
  const shape: Record<string, z.ZodType> = tools[tool].input.shape;
  const given = new Map<string, string[]>();
  const add = (name: string, value: string) => given.set(name, [...(given.get(name) ?? []), value]);
  const positional: string[] = [];
  const rest = [...words];

  for (let word; (word = rest.shift()) !== undefined;) {
    const [, flag, attached] = /^--([a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    if (word === '--') positional.push(...rest.splice(0));
    else if (!flag) positional.push(word);
    else if (attached !== undefined) add(camelCase(flag), attached);
    else if (unwrap(shape[camelCase(flag)]) instanceof z.ZodBoolean && !/^(true|false)$/i.test(rest[0] ?? ''))
      add(camelCase(flag), 'true');
    else add(camelCase(flag), rest.shift() ?? fail(`${word} has no value. Put one after it.`));
  }

  const required = Object.keys(shape).filter((name) => !(shape[name] instanceof z.ZodOptional));
  const places = (required.length ? required : Object.keys(shape).slice(0, 1)).filter((name) => !given.has(name));
  for (const word of positional) {
    const name =
      places[0] ?? fail(`There is no place for ${JSON.stringify(word)}. Name it, or quote a value that has spaces.`);
    if (!(shape[name] instanceof z.ZodArray)) places.shift();
    add(name, word);
  }

  const { workspace, folder, session, browser: browsers, ...named } = Object.fromEntries(given);
  const args = Object.entries(named).map(([name, values]) => [name, values.length === 1 ? values[0] : values] as const);
  return {
    browser: browsers?.map(browserNamed).at(-1),
    args: Object.fromEntries(args),
    workspace: workspace?.at(-1),
    folder: folder?.at(-1),
    session: session?.at(-1) ?? 'cli',
  };
}

const browserNamed = (name: string) =>
  BROWSERS.find((known) => known === name) ?? fail(`There is no such --browser. Give one of ${BROWSERS.join(', ')}.`);

function fail(message: string): never {
  throw new PortholeError('INVALID_ARGUMENT', message);
}
