import { descendantsOf, lineageOf, matches, shadowOf } from './tree.ts';

export function isValidSelector(selector: string): boolean {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/** Matches in document order, through open shadow roots. */
export function queryAll(selector: string, scope: Document | Element): Element[] {
  const elements = descendantsOf(scope);
  const plain = elements.filter((element) => matches(element, selector));
  if (plain.length || !elements.some(shadowOf)) return plain;
  const chains = split(selector, /,/).map((chain) => split(chain.replace(/\s*([>+~])\s*/g, '$1'), /[\s>]/));
  const usable = chains.filter((chain) => chain.length > 1 && chain.every(isValidSelector));
  return elements.filter((element) => usable.some((chain) => matchesAcrossRoots(element, chain)));
}

/** CSS itself never matches `my-card button` when the button is in the card's shadow root. */
function matchesAcrossRoots(element: Element, chain: string[]): boolean {
  const wanted = [...chain];
  if (!matches(element, wanted.pop() ?? '*')) return false;
  for (const ancestor of lineageOf(element).slice(1)) {
    const next = wanted.at(-1);
    if (next && matches(ancestor, next)) wanted.pop();
  }
  return wanted.length === 0;
}

/** Splits where `separator` stands outside brackets and strings. */
function split(selector: string, separator: RegExp): string[] {
  const parts: string[] = [];
  let part = '';
  let depth = 0;
  for (const [token] of selector.matchAll(/\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|./gs)) {
    if (token === '(' || token === '[') depth += 1;
    if (token === ')' || token === ']') depth -= 1;
    if (depth === 0 && token.length === 1 && separator.test(token)) {
      parts.push(part);
      part = '';
    } else part += token;
  }
  return [...parts, part].map((each) => each.trim()).filter(Boolean);
}
