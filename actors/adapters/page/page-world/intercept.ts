type Method = (...args: unknown[]) => unknown;

export const field = (holder: unknown, name: string): unknown =>
  Object(holder) === holder ? Reflect.get(Object(holder), name) : undefined;

export const prototypeOf = (name: string): unknown => field(field(globalThis, name), 'prototype');

/** Wraps a method of a web API, if it exists. A proxy keeps the method's name, length and native source text. */
export function intercept(
  holder: unknown,
  name: string,
  handle: (args: unknown[], proceed: (args?: unknown[]) => unknown) => unknown,
): void {
  const method = field(holder, name);
  if (typeof method !== 'function') return;
  const apply = (target: Method, self: unknown, args: unknown[]) =>
    handle(args, (passed = args) => target.apply(self, passed));
  Reflect.set(Object(holder), name, new Proxy(method, { apply }));
}
