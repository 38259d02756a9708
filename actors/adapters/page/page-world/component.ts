// Runs in the page's main world, the only one that sees the properties that frameworks' development builds set.
import { at } from './at.ts';

export interface Component {
  framework: string;
  name?: string;
  /** If it has no name: the nearest component around it that has one. */
  within?: string;
  /** The element's source location, if the framework records it. */
  source?: string;
  /** Otherwise, the stack trace of the element's creation. */
  stack?: string;
  /** Set if `source` has no line, for finding the element in that file. */
  element?: { tag: string; attributes: Record<string, string>; text: string };
}

const MAX_OWNERS = 20;
const MAX_TEXT_CHARS = 2_000;

function textAt(owner: unknown, ...path: string[]): string | undefined {
  const value = at(owner, ...path);
  return (typeof value === 'string' && value !== '') || typeof value === 'number' ? String(value) : undefined;
}

const place = (file: string | undefined, line: string | undefined) => file && (line ? `${file}:${line}` : file);

/** React Refresh calls an anonymous component `_c`, `_c2` and so on, and a bundler may call it `default`. */
function reactNameOf(owner: unknown): string | undefined {
  const names = [
    textAt(owner, 'elementType', 'displayName'),
    textAt(owner, 'type', 'displayName'),
    textAt(owner, 'type', 'name'),
    textAt(owner, 'type', 'render', 'name'),
    textAt(owner, 'name'),
  ];
  return names.find((name) => name && !/^(_c\d*|_?default|__\w+)$/.test(name));
}

function react(element: Element): Component | undefined {
  const key = Object.keys(element).find((name) => name.startsWith('__reactFiber$'));
  if (!key) return undefined;
  const fiber = at(element, key);
  const owner = at(fiber, '_debugOwner');
  const name = reactNameOf(owner);
  let within: string | undefined;
  for (let outer = owner, depth = 0; outer && !name && !within && depth < MAX_OWNERS; depth += 1)
    within = reactNameOf((outer = at(outer, '_debugOwner')));
  return {
    framework: 'React',
    name,
    within,
    source: place(textAt(fiber, '_debugSource', 'fileName'), textAt(fiber, '_debugSource', 'lineNumber')),
    stack: textAt(fiber, '_debugStack', 'stack'),
  };
}

function vue(element: Element): Component | undefined {
  const type = at(element, '__vueParentComponent', 'type') ?? at(element, '__vue__', '$options');
  if (!type) return undefined;
  const source = textAt(type, '__file');
  const attributes = Object.fromEntries(
    [...element.attributes].map(({ name, value }) => [name, value.slice(0, MAX_TEXT_CHARS)]),
  );
  const text = element.textContent.replace(/\s+/g, ' ').slice(0, MAX_TEXT_CHARS);
  const name = textAt(type, 'name') ?? textAt(type, '__name') ?? stemOf(source);
  return { framework: 'Vue', name, source, element: { tag: element.localName, attributes, text } };
}

function svelte(element: Element): Component | undefined {
  const file = textAt(element, '__svelte_meta', 'loc', 'file');
  if (!file) return undefined;
  return {
    framework: 'Svelte',
    name: stemOf(file),
    source: place(file, textAt(element, '__svelte_meta', 'loc', 'line')),
  };
}

const stemOf = (file: string | undefined) => /([^/\\]+)\.\w+$/.exec(file ?? '')?.[1];

export function componentOf(element: Element): Component | undefined {
  for (let each: Element | null = element; each; each = each.parentElement) {
    const found = react(each) ?? vue(each) ?? svelte(each);
    if (found) return found;
  }
  return undefined;
}
