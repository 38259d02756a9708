// Runs in the page's main world, the only one that sees the properties that frameworks' development builds set.
import { at } from './at.ts';

export interface Component {
  framework: string;
  name?: string;
  /** The element's source location, if the framework records it. */
  source?: string;
  /** Otherwise, the stack trace of the element's creation. */
  stack?: string;
}

function textAt(owner: unknown, ...path: string[]): string | undefined {
  const value = at(owner, ...path);
  return (typeof value === 'string' && value !== '') || typeof value === 'number' ? String(value) : undefined;
}

const place = (file: string | undefined, line: string | undefined) => file && (line ? `${file}:${line}` : file);

function react(element: Element): Component | undefined {
  const key = Object.keys(element).find((name) => name.startsWith('__reactFiber$'));
  if (!key) return undefined;
  const fiber = at(element, key);
  const owner = at(fiber, '_debugOwner');
  const type = at(owner, 'type');
  return {
    framework: 'React',
    name:
      textAt(type, 'displayName') ?? textAt(type, 'name') ?? textAt(type, 'render', 'name') ?? textAt(owner, 'name'),
    source: place(textAt(fiber, '_debugSource', 'fileName'), textAt(fiber, '_debugSource', 'lineNumber')),
    stack: textAt(fiber, '_debugStack', 'stack'),
  };
}

function vue(element: Element): Component | undefined {
  const type = at(element, '__vueParentComponent', 'type') ?? at(element, '__vue__', '$options');
  if (!type) return undefined;
  const source = textAt(type, '__file');
  return { framework: 'Vue', name: textAt(type, 'name') ?? textAt(type, '__name') ?? stemOf(source), source };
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
