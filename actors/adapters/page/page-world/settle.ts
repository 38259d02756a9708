// Its text is sent as it stands, so it can use nothing from outside itself.

/** A function is called and a promise awaited. A huge string is cut here, before it has to cross to the host. */
export async function settle(value: unknown, element: unknown, maxChars: number): Promise<unknown> {
  const isCallable = typeof value === 'function' && !/^class\b|\[native code\]\s*\}$/.test(String(value));
  const result: unknown = await (isCallable ? Reflect.apply(value, undefined, [element]) : value);
  return typeof result === 'string' ? result.slice(0, maxChars) : result;
}
