export type Value = string | number | boolean | undefined | readonly Value[] | { readonly [key: string]: Value };

/** A file format that is edited in place: the rest of the file stays as the person wrote it. */
export interface Format {
  parse(text: string): unknown;
  /** Creates any tables that are missing along `path`. */
  set(text: string, path: readonly string[], value: Value): string;
  remove(text: string, path: readonly string[]): string;
}

export const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const valueAt = (document: unknown, path: readonly string[]): unknown =>
  path.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), document);

export const splice = (text: string, start: number, end: number, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);
