import { z } from 'zod';
import { PortholeError } from '../errors.ts';
import { quote } from '../quote.ts';
import { coerceArguments } from './coerce-arguments.ts';
import type { BrowserToolDefinition, ToolDefinition } from './definition.ts';
import { pageTools, type PageCall } from './page-tools.ts';
import { taskTools, type TaskCall } from './task-tools.ts';
import { webTools, type WebCall } from './web-tools.ts';
import { workspaceTools, type WorkspaceCall } from './workspace-tools.ts';

const PREFIX = 'browser_';
const MAX_ECHO_CHARS = 80;

const browserTools = { ...pageTools, ...workspaceTools };
const catalog = { ...browserTools, ...taskTools, ...webTools };

export type ToolName = keyof typeof catalog;

/** A call of a browser tool, which is what a batch and a run are made of. */
export type ToolCall = PageCall | WorkspaceCall;
export type AnyCall = ToolCall | TaskCall | WebCall;

export const tools: Record<ToolName, ToolDefinition> = catalog;

const withoutPrefix = (name: string) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : name);
const isToolName = (name: string): name is ToolName => Object.hasOwn(tools, name);
const isBrowserToolName = (name: string): name is BrowserToolName => Object.hasOwn(browserTools, name);
export const toolNames = Object.keys(tools).filter(isToolName);

/** What `--tools` chooses among. */
export const toolSets = {
  browser: Object.keys(browserTools).filter(isBrowserToolName),
  tasks: Object.keys(taskTools).filter(isToolName),
  web: Object.keys(webTools).filter(isToolName),
};
export type ToolSet = keyof typeof toolSets;

export const isBrowserCall = (call: AnyCall): call is ToolCall => Object.hasOwn(browserTools, call.tool);
export const isWebCall = (call: AnyCall): call is WebCall => Object.hasOwn(webTools, call.tool);
export const isPageCall = (call: ToolCall): call is PageCall => Object.hasOwn(pageTools, call.tool);

export type BrowserToolName = ToolCall['tool'];

export const browserToolOf = (tool: BrowserToolName): BrowserToolDefinition => browserTools[tool];

/** The address that a call opens, as the agent typed it. */
export const addressOf = ({ tool, args }: ToolCall): string | undefined =>
  browserToolOf(tool).policy.origin === 'url' && 'url' in args ? args.url : undefined;

export const publicName = (name: ToolName): string => (Object.hasOwn(webTools, name) ? name : PREFIX + name);

/** Takes a name with or without its prefix. */
export function toolNamed(given: string, among: readonly ToolName[] = toolNames): ToolName {
  const name = withoutPrefix(given);
  if (isToolName(name) && among.includes(name)) return name;
  const known = among.map(publicName).join(', ');
  throw new PortholeError(
    'INVALID_ARGUMENT',
    `There is no tool ${quote(given, MAX_ECHO_CHARS)}. Use one of: ${known}.`,
  );
}

/** A call as a model typed it, checked against the tool's schema. */
export const parseAnyCall = (given: string, args: unknown): AnyCall => parseArguments(toolNamed(given), args);

/** As `parseAnyCall`, where only a browser tool will do. */
export function parseCall(given: string, args: unknown): ToolCall {
  const call = parseArguments(toolNamed(given, toolSets.browser), args);
  if (isBrowserCall(call)) return call;
  throw new Error(`${call.tool} is no browser tool`);
}

/** Gemini CLI adds `wait_for_previous` to every tool's schema, acts on it itself, and then passes it on. */
function withoutClientArguments(args: unknown): unknown {
  if (typeof args !== 'object' || !args || !('wait_for_previous' in args)) return args;
  const { wait_for_previous: _order, ...own } = args;
  return own;
}

function parseArguments(tool: ToolName, args: unknown): AnyCall {
  const { input } = tools[tool];
  const parsed = input.safeParse(withoutClientArguments(coerceArguments(input, args ?? {})), { reportInput: true });
  // TypeScript cannot see that the schema was chosen by the name that it is paired with.
  if (parsed.success) return { tool, args: parsed.data } as AnyCall;

  const faults = parsed.error.issues.slice(0, 5).map(describeIssue).join('; ');
  const known = Object.entries<z.ZodType>(input.shape).map(([name, field]) =>
    field instanceof z.ZodOptional ? `${name}?` : name,
  );
  const advice = known.length ? `Call it again with: ${known.join(', ')}.` : 'Call it again without arguments.';
  throw new PortholeError('INVALID_ARGUMENT', `${publicName(tool)}: ${faults}. ${advice}`);
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const path = issue.path.join('.') || 'the arguments';
  if (issue.code === 'unrecognized_keys') {
    return `unknown argument ${issue.keys
      .slice(0, 5)
      .map((key) => quote([...issue.path, key].join('.'), MAX_ECHO_CHARS))
      .join(', ')}`;
  }
  if (issue.input === undefined) return `${path} is missing`;
  if (issue.code === 'invalid_value') return `${path} must be one of ${issue.values.map(String).join(', ')}`;
  if (issue.code === 'invalid_type') return `${path} must be of type ${issue.expected}`;
  if (issue.code === 'too_small' && issue.origin !== 'number') return `${path} must not be empty`;
  return `${path}: ${issue.message.toLowerCase()}`;
}
