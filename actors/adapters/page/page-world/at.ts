/** Reads down a path of properties that a page's scripts may or may not have set. */
export function at(owner: unknown, ...path: string[]): unknown {
  const step = (value: unknown, key: string): unknown =>
    (typeof value === 'object' || typeof value === 'function') && value !== null ? Reflect.get(value, key) : undefined;
  return path.reduce(step, owner);
}
