import { z } from 'zod';

/** Other spellings of enum values that models take from other tools. */
const SYNONYMS: Record<string, string> = {
  warn: 'warning',
  jpg: 'jpeg',
  md: 'markdown',
  slow4g: 'slow',
  'slow-4g': 'slow',
  location: 'geolocation',
  cookies: 'cookie',
  localstorage: 'local',
  sessionstorage: 'session',
};

/** With the values of CSS's `prefers-reduced-motion` and `forced-colors`, which is how Playwright takes them. */
const BOOLEANS = new Map([
  ...['true', 'reduce', 'active'].map((word) => [word, true] as const),
  ...['false', 'no-preference', 'none'].map((word) => [word, false] as const),
]);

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
    // No enum value has a comma, so one string can name several.
    if (typeof list === 'string' && schema.element instanceof z.ZodEnum)
      return list.split(',').map((word) => coerceArguments(schema.element, word));
    return (Array.isArray(list) ? list : [list]).map((item) => coerceArguments(schema.element, item));
  }
  if (schema instanceof z.ZodObject)
    return withFields(schema.shape, typeof value === 'string' ? objectIn(value, schema.shape) : value);
  if (typeof value !== 'string') return value;

  const word = value.trim().toLowerCase();
  if (schema instanceof z.ZodNumber) return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(word) ? Number(word) : value;
  if (schema instanceof z.ZodBoolean) return BOOLEANS.get(word) ?? value;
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

/** JSON, or numbers in the order of the fields, as in `"48.85, 2.35"` for a location. */
function objectIn(source: string, shape: object): unknown {
  const [names, numbers] = [Object.keys(shape), source.split(',')];
  const isTuple = numbers.length > 1 && numbers.length <= names.length && /^[-+\d.,\s]+$/.test(source);
  return isTuple ? Object.fromEntries(numbers.map((number, index) => [names[index], number])) : fromJson(source);
}

function fromJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return source;
  }
}
