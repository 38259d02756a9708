// This function's source is sent to the page as it is, so it must not refer to anything outside itself.

/** Calls a function and awaits a promise. A huge string is truncated here, before it is sent to the host. */
export async function settle(value: unknown, element: unknown, maxChars: number): Promise<unknown> {
  const isCallable = typeof value === 'function' && !/^class\b|\[native code\]\s*\}$/.test(String(value));
  const result: unknown = await (isCallable ? Reflect.apply(value, undefined, [element]) : value);
  return typeof result === 'string' ? result.slice(0, maxChars) : result;
}
