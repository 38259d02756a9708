import { z } from 'zod';
import type { Turn } from '../events.ts';
import type { Permission } from '../grants.ts';
import type { OutputKind } from '../redaction/redactor.ts';
import type { Timings } from '../timings.ts';

/** What a tool may do to a page. Only `read` and `manage` leave the page as it is. */
export type Capability = 'read' | 'manage' | 'scroll' | 'navigate' | 'click' | 'type' | 'script' | 'upload';

export const acts = (capability: Capability): boolean => capability !== 'read' && capability !== 'manage';

/** Whether a tool may be used somewhere. With `refusalFor`, a call is allowed unless that function returns a reason. */
export type Rule<Args> = 'allowed' | 'refused' | { refusalFor(args: Args): string | undefined };

/** For an agent on another machine. `asScript` follows `allowRemoteEvaluate`; the last two are always refused. */
export type RelayRule = 'allowed' | 'asScript' | 'asUpload' | 'asSignInExport';

/** Where a browser tool may be used. Every field is required, so that a new tool is allowed nowhere by accident. */
export interface Policy<Args = Record<string, unknown>> {
  /** What the person must grant first, in a task or in their own browser. A task in `ask` mode has only `none`. */
  permission: Permission | 'none';
  /** Whose origin the permission is for: the `url` that the call opens, the frame that it acts in, or its tab. */
  origin: 'url' | 'frame' | 'tab';
  inTask: Rule<Args>;
  inOwnBrowser: Rule<Args>;
  overRelay: RelayRule | { ruleFor(args: Args): RelayRule };
}

export interface ToolDefinition<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  capability: Capability;
  /** Decides how the reply is redacted. An error is always a report. */
  output: OutputKind;
  input: Input;
}

export interface BrowserToolDefinition<Input extends z.ZodObject = z.ZodObject> extends ToolDefinition<Input> {
  policy: Policy<z.infer<Input>>;
  /** How long the call may wait for the person, on top of its usual deadline. */
  waitMs?: (timings: Timings) => number;
}

export interface PageToolDefinition<Input extends z.ZodObject = z.ZodObject> extends BrowserToolDefinition<Input> {
  turn: Turn;
  /** For a tool that some arguments make do more than its `capability` says. */
  capabilityFor?(args: z.infer<Input>): Capability;
}

type Strict<Shape extends z.ZodRawShape> = z.ZodObject<Shape, z.core.$strict>;
type Declared<Definition, Shape> = Omit<Definition, 'input'> & { input: Shape };

// A tool's MCP schema, command line, policy and reference page all follow from one of these declarations.

export const tool = <Shape extends z.ZodRawShape>(
  declared: Declared<ToolDefinition, Shape>,
): ToolDefinition<Strict<Shape>> => ({ ...declared, input: z.strictObject(declared.input) });

export const browserTool = <Shape extends z.ZodRawShape>(
  declared: Declared<BrowserToolDefinition<Strict<NoInfer<Shape>>>, Shape>,
): BrowserToolDefinition<Strict<Shape>> => ({ ...declared, input: z.strictObject(declared.input) });

export const pageTool = <Shape extends z.ZodRawShape>(
  declared: Declared<PageToolDefinition<Strict<NoInfer<Shape>>>, Shape>,
): PageToolDefinition<Strict<Shape>> => ({ ...declared, input: z.strictObject(declared.input) });

/** The part of a policy for a tool that tasks, the person's own browser and relayed agents may all use. */
export const EVERYWHERE = { inTask: 'allowed', inOwnBrowser: 'allowed', overRelay: 'allowed' } as const;

/** How long an action waits for its element, or for the person to let go of the tab. */
export const ACTION_TIMEOUT_MS = 5_000;

/** How long a call may run on its tab when it has no `timeout`, and how long past one that it has. */
export const CALL_DEADLINE_MS = 35_000;

export const MAX_TIMEOUT_MS = 600_000;

// Arguments that many tools share. The server's instructions explain them once, so their schemas need not.
export const selector = z.string().trim().min(1);
export const tab = z.string().trim().min(1).optional();
export const timeout = z.number().min(0).max(MAX_TIMEOUT_MS).optional();
export const offset = z.int().min(0).optional();
