// Runs in the page's main world, where `JSON` may be replaced or arrays given a `toJSON`, so it writes JSON by hand.

export interface Serialized {
  json: string;
  /** Some of the value was left out to keep within the limit. */
  cut: boolean;
}

const MAX_DEPTH = 50;

/** Room for the note and the brackets that end a value which was cut. */
const RESERVE_CHARS = 400;

const ESCAPES: Record<string, string> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\t': '\\t' };

const jsonString = (text: string) =>
  `"${text
    .toWellFormed()
    .replace(
      /["\\\p{Cc}\u2028\u2029]/gu,
      (character) => ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )}"`;

const tagOf = (value: unknown) => ({}).toString.call(value).slice(8, -1);

const isNode = (value: object): value is Node => typeof Node === 'function' && value instanceof Node;

/** Old pages define their own class called `Map`, so `instanceof` is unreliable. */
const isMap = (value: object): value is Map<unknown, unknown> => tagOf(value) === 'Map';

function describeNode(node: Node): string {
  const text = (node.textContent ?? '').slice(0, 2_000).replace(/\s+/g, ' ').trim().slice(0, 100);
  if (!(node instanceof Element)) return `${node.nodeName} ${text}`.trim();
  const shown = [...node.attributes].filter(({ name }) => name !== 'value').slice(0, 8);
  const attributes = shown.map(({ name, value }) => ` ${name}="${value.slice(0, 100)}"`).join('');
  return `<${node.localName}${attributes}>${text && `${text}</${node.localName}>`}`;
}

/** Returns a substitute for an object that JSON cannot represent. */
function standIn(value: object): unknown {
  const tag = tagOf(value);
  if (isNode(value)) return describeNode(value);
  if (tag === 'Window' || tag === 'Promise') return `[${tag}]`;
  if (value instanceof RegExp) return String(value);
  if (value instanceof Error)
    return {
      ...Object.fromEntries(Object.entries(value)),
      name: value.name,
      message: value.message,
      stack: value.stack,
    };
  if (value instanceof ArrayBuffer) return `[ArrayBuffer of ${value.byteLength} bytes]`;
  if (isMap(value)) {
    const entries: [unknown, unknown][] = [...value];
    return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : entries;
  }
  if (tag !== 'Array' && 'toJSON' in value && typeof value.toJSON === 'function') return value.toJSON.call(value);
  return value;
}

const isIterable = (value: object): value is Iterable<unknown> => Symbol.iterator in value;

/**
 * `runsGetters` is false for a logged value, where serializing must have no side effects. `lengthOf` measures text in
 * the unit of `maxLength`.
 */
export function serialize(
  root: unknown,
  maxLength: number,
  runsGetters: boolean,
  lengthOf = (json: string) => json.length,
): Serialized {
  const ancestors: unknown[] = [];
  let room = maxLength - RESERVE_CHARS;
  let cut = false;

  function string(text: string): string {
    let kept = text.slice(0, Math.max(room, 20));
    while (kept.length > 20 && lengthOf(jsonString(kept)) > room) kept = kept.slice(0, Math.floor(kept.length * 0.9));
    cut ||= kept.length < text.length;
    return spend(jsonString(kept.length < text.length ? `${kept}…` : text));
  }

  function spend(json: string): string {
    room -= lengthOf(json) + 1;
    return json;
  }

  function each<Item>(items: Iterable<Item>, write: (item: Item) => string | undefined, rest: string): string {
    let json = spend('');
    for (const item of items) {
      const isFull = room <= 0;
      const part = isFull ? rest : write(item);
      if (part !== undefined) json += json ? `,${part}` : part;
      cut ||= isFull;
      if (isFull) break;
    }
    return spend('') + json;
  }

  function property(owner: object, key: string): string | undefined {
    const isGetter = Object.getOwnPropertyDescriptor(owner, key)?.get !== undefined;
    const json = guarded(() => (isGetter && !runsGetters ? '[Getter]' : Reflect.get(owner, key)));
    return json && `${string(key)}:${json}`;
  }

  function guarded(read: () => unknown): string | undefined {
    const depth = ancestors.length;
    try {
      const value = read();
      return value === undefined ? undefined : write(value);
    } catch (error) {
      ancestors.length = depth;
      return string(`[Unreadable: ${error instanceof Error ? error.message : 'it threw'}]`);
    }
  }

  function object(value: object): string {
    if (isIterable(value)) return `[${each(value, (item) => guarded(() => item) ?? spend('null'), '"…"')}]`;
    const keys = Object.keys(value);
    // The browser's own objects keep their fields on the prototype.
    if (tagOf(value) !== 'Object')
      for (const key in value)
        if (!keys.includes(key) && !/^[A-Z_]+$/.test(key) && !isMethod(value, key)) keys.push(key);
    return `{${each(keys, (key) => property(value, key), '"…":"…"')}}`;
  }

  function write(value: unknown): string {
    if (typeof value === 'string') return string(value);
    if (typeof value === 'number') return Number.isFinite(value) ? spend(String(value)) : string(String(value));
    if (typeof value === 'boolean') return spend(String(value));
    if (typeof value === 'bigint' || typeof value === 'symbol') return string(value.toString());
    if (typeof value === 'function') return string(`[Function ${value.name || 'anonymous'}]`);
    if (typeof value !== 'object' || value === null) return spend('null');
    if (ancestors.includes(value)) return string('[Circular]');
    if (ancestors.length >= MAX_DEPTH) return string('[Too deep]');
    const shown = standIn(value);
    ancestors.push(value);
    const json = typeof shown === 'object' && shown !== null ? object(shown) : write(shown);
    ancestors.pop();
    return json;
  }

  return { json: guarded(() => root) ?? 'null', cut };
}

const isMethod = (owner: object, key: string) => typeof Reflect.get(owner, key) === 'function';
