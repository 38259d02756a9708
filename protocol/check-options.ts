// Checks of what a program passes to the library. A caller in plain JavaScript has no compiler to catch a typo.
import { nearest, settingError } from './setting-values.ts';
import { DEFAULT_TIMINGS, type Timings } from './timings.ts';

/** `setTimeout` takes nothing longer. */
const MAX_DELAY_MS = 2_147_483_647;

/** Throws for a key of `given` that is not `known`. */
export function checkNames(given: object, known: readonly string[], kind: string, source: string): void {
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw settingError(source, `${JSON.stringify(unknown)} is not ${kind}. Did you mean "${nearest(unknown, known)}"?`);
}

/** Leaves out undefined values, which would hide the defaults that they are spread over. */
export const definedIn = (values: object = {}): Record<string, unknown> =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));

/** Returns the timings that are defined. */
export function checkTimings(given: Partial<Timings> | undefined, source: string): Partial<Timings> {
  const timings = definedIn(given);
  checkNames(timings, Object.keys(DEFAULT_TIMINGS), 'a timing', source);
  for (const [name, value] of Object.entries(timings)) {
    if (typeof value !== 'number' || !(value >= 0 && value <= MAX_DELAY_MS))
      throw settingError(source, `${name} cannot be ${String(value)}. Give a number from 0 to ${MAX_DELAY_MS}.`);
  }
  return timings;
}
