import { z } from 'zod';
import { publicName, tools, toolSets, type ToolName, type ToolSet } from './catalog.ts';

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: { type: 'object'; properties?: Record<string, object>; required?: string[] };
  annotations: { readOnlyHint: boolean };
}

/** Bounds are checked when a call comes; stating them here would only cost every agent tokens. */
const UNSTATED = /^(\$schema|pattern|m(in|ax)(imum|Length|Items)|exclusiveM(in|ax)imum)$/;

/** An object with free keys says so, since llama.cpp's grammars would otherwise let a model write none. */
function leanValue(key: string, value: unknown): unknown {
  if (key === 'additionalProperties') return value === false ? undefined : true;
  return UNSTATED.test(key) ? undefined : value;
}

const inputSchema = z.object({
  type: z.literal('object'),
  properties: z.record(z.string(), z.looseObject({})).optional(),
  required: z.array(z.string()).optional(),
});

/** The answer to MCP's `tools/list`: flat schemas that every client accepts. */
export function listTools(sets: readonly ToolSet[] = ['browser']): ListedTool[] {
  return sets
    .flatMap((set) => toolSets[set])
    .map((name) => {
      const { description, capability, input } = tools[name];
      const lean = JSON.stringify(z.toJSONSchema(input), leanValue);
      return {
        name: publicName(name),
        description,
        inputSchema: inputSchema.parse(JSON.parse(lean)),
        annotations: { readOnlyHint: capability === 'read' },
      };
    });
}

function typeOf(field: z.core.$ZodType): string {
  if (field instanceof z.ZodOptional) return typeOf(field.unwrap());
  if (field instanceof z.ZodPipe) return typeOf(field.out);
  if (field instanceof z.ZodEnum) return field.options.join(' | ');
  if (field instanceof z.ZodArray) return `list of ${typeOf(field.element)}`;
  if (field instanceof z.ZodObject && Object.keys(field.shape).length > 0)
    return `{${Object.keys(field.shape).join(', ')}}`;
  return field._zod.def.type;
}

/** A tool's arguments, for people to read. */
export const argumentsOf = (tool: ToolName): { name: string; type: string; required: boolean }[] =>
  Object.entries<z.ZodType>(tools[tool].input.shape).map(([name, field]) => ({
    name,
    type: typeOf(field),
    required: !(field instanceof z.ZodOptional),
  }));
