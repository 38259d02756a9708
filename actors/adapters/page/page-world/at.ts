/** Reads a property path on a value of the page's, and returns undefined if any step is missing. */
export function at(owner: unknown, ...path: string[]): unknown {
  const step = (value: unknown, key: string): unknown =>
    (typeof value === 'object' || typeof value === 'function') && value !== null ? Reflect.get(value, key) : undefined;
  return path.reduce(step, owner);
}
