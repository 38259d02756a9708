import { z } from 'zod';

/** Other spellings of enum values that models take from other tools. */
const SYNONYMS: Record<string, string> = { warn: 'warning', jpg: 'jpeg', md: 'markdown' };

/**
 * Reads a value as a model or a shell meant it: `"5000"` for 5000, `"true"`, `null` for an omitted option, one string
 * for a list, JSON text for an object. What cannot be read that way is left for the schema to reject.
 */
export function coerceArguments(schema: z.core.$ZodType, value: unknown): unknown {
  if (schema instanceof z.ZodOptional) {
    const inner = schema.unwrap();
    // Some models fill in every option, with "" for those that they do not want.
    const omitted = value === null || value === undefined || (value === '' && !z.safeParse(inner, '').success);
    return omitted ? undefined : coerceArguments(inner, value);
  }
  if (schema instanceof z.ZodString)
    return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  if (schema instanceof z.ZodArray) {
    const list = typeof value === 'string' && value.trimStart().startsWith('[') ? fromJson(value) : value;
    if (list === null || list === undefined) return list;
    return (Array.isArray(list) ? list : [list]).map((item) => coerceArguments(schema.element, item));
  }
  if (schema instanceof z.ZodObject)
    return withFields(schema.shape, typeof value === 'string' ? fromJson(value) : value);
  if (typeof value !== 'string') return value;

  const word = value.trim().toLowerCase();
  if (schema instanceof z.ZodNumber) return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(word) ? Number(word) : value;
  if (schema instanceof z.ZodBoolean) return ['true', 'false'].includes(word) ? word === 'true' : value;
  if (schema instanceof z.ZodEnum)
    return schema.options.find((option) => [word, SYNONYMS[word]].includes(String(option))) ?? value;
  return value;
}

function withFields(shape: Record<string, z.core.$ZodType>, value: unknown): unknown {
  if (typeof value !== 'object' || !value || Array.isArray(value)) return value;
  const fields = Object.entries(value).map(([name, given]: [string, unknown]) => {
    const field = Object.hasOwn(shape, name) ? shape[name] : undefined;
    return [name, field ? coerceArguments(field, given) : given] as const;
  });
  return Object.fromEntries(fields.filter(([, intended]) => intended !== undefined));
}

function fromJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return source;
  }
}
