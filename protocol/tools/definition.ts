import { z } from 'zod';

/** What a tool may do to a page, which is what policy judges. Only `read` and `manage` leave the page as it is. */
export type Capability = 'read' | 'manage' | 'scroll' | 'navigate' | 'click' | 'type' | 'script' | 'upload';

export const acts = (capability: Capability): boolean => capability !== 'read' && capability !== 'manage';

/**
 * How a call shares its tab. `exclusive` waits for earlier calls and holds later ones up; `ordered` waits but holds
 * none up; `free` needs no answer from the page, so it runs at once, even under a dialog.
 */
export const turn = z.enum(['exclusive', 'ordered', 'free']);
export type Turn = z.infer<typeof turn>;

export interface ToolDefinition<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  capability: Capability;
  /** `exclusive` unless given. */
  turn?: Turn;
  input: Input;
}

/** The one declaration from which a tool's MCP schema, command line, policy class and reference all follow. */
export function tool<Shape extends z.ZodRawShape>(
  definition: Omit<ToolDefinition, 'input'> & { input: Shape },
): ToolDefinition<z.ZodObject<Shape, z.core.$strict>> {
  return { ...definition, input: z.strictObject(definition.input) };
}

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
