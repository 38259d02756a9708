// The statements for a step's checks, without what would differ on another run.
import { MASKED } from '../../../protocol/redaction/spans.ts';
import type { Check, ElementCheck } from '../../../protocol/replay.ts';
import { isRandomToken, steadyPart, steadyPieces } from '../../../protocol/volatile-text.ts';
import { awaited } from './inputs.ts';
import { formatLocator, isMasked } from './locators.ts';
import type { Script } from './script.ts';
import { call, escapeRegExp, regExp, type Code, type Value } from './syntax.ts';

/** Undefined if nothing steady is left to assert. */
export function formatCheck(script: Script, page: string, check: Check, timeout?: number): string | undefined {
  const expectation = (subject: string, isNegated: boolean | undefined, [matcher, ...args]: Matcher) =>
    awaited(call(`expect(${subject}).${isNegated ? 'not.' : ''}${matcher}`, ...withTimeout(args, timeout)));
  switch (check.kind) {
    case 'networkIdle':
      return awaited(`${page}.waitForLoadState('networkidle')`);
    case 'url':
      return /^https?:/.test(check.url)
        ? expectation(page, false, ['toHaveURL', steadyAddress(script, script.relative(check.url))])
        : undefined;
    case 'urlPattern':
      return expectation(page, check.isNegated, ['toHaveURL', regExp(check.pattern)]);
    default: {
      const matcher = isMasked(check.target) || check.cutFrom?.includes(MASKED) ? undefined : matcherOf(script, check);
      const isOwnNegation = check.kind === 'visible' || check.kind === 'disabled';
      return matcher && expectation(formatLocator(page, check.target), check.isNegated && !isOwnNegation, matcher);
    }
  }
}

type Matcher = [name: string, ...args: Value[]];

function withTimeout(args: Value[], timeout: number | undefined): Value[] {
  const last = args.at(-1);
  const hasOptions = typeof last === 'object' && 'useInnerText' in last;
  return hasOptions ? [...args.slice(0, -1), { ...last, timeout }] : [...args, { timeout }];
}

function matcherOf({ known }: Script, check: ElementCheck): Matcher | undefined {
  switch (check.kind) {
    case 'visible':
      return [check.isNegated ? 'toBeHidden' : 'toBeVisible'];
    case 'disabled':
      return [check.isNegated ? 'toBeEnabled' : 'toBeDisabled'];
    case 'checked':
      return ['toBeChecked'];
    case 'count':
      return ['toHaveCount', check.count];
    case 'attribute':
      return ['toHaveAttribute', check.name, check.text];
    case 'shows':
    case 'contains': {
      const text = steadyPart(check.text, { known });
      const options = check.kind === 'shows' ? [{ useInnerText: true, ignoreCase: true }] : [];
      return text === undefined ? undefined : ['toContainText', text, ...options];
    }
    case 'text':
    case 'value': {
      const matcher = check.kind === 'text' ? 'toHaveText' : 'toHaveValue';
      const pieces = steadyPieces(check.text, { known, isChosen: true });
      return [matcher, pieces.length === 1 ? check.text : regExp(pieces.map(escapeRegExp).join('.+'))];
    }
  }
}

/** An address or a path as it is, or as a pattern if it has ids or tokens that the test did not give. */
export function steadyAddress({ known }: Script, address: string): string | Code {
  const isKnown = (word: string) => known.some((text) => text.split(/[/?&=#\s]/).includes(word));
  const parts = address.split(/([/?&=#])/);
  const patterns = parts.map((part, index) => {
    if (isKnown(part) && !part.includes(MASKED)) return undefined;
    if (/^\d+$/.test(part)) return parts[index - 1] === '/' || part.length > 3 ? '\\d+' : undefined;
    const isVolatile =
      isRandomToken(part.replace(/%[\dA-F]{2}/g, '-')) ||
      steadyPieces(part.replace(/%3A/gi, ':'), { known }).length > 1;
    return isVolatile ? '[^/?&#]+' : undefined;
  });
  if (!patterns.some(Boolean)) return address;
  return regExp(`${parts.map((part, index) => patterns[index] ?? escapeRegExp(part)).join('')}$`);
}
