// What `browser_wait_for` can expect of a selector: that it is visible, or has a count, a value or a checked state.
import { PortholeError } from '../../../../protocol/errors.ts';
import { count, quote, squash } from '../../../../protocol/quote.ts';
import type { PageElement } from '../frames/world.ts';
import { isName, parseCondition } from '../selectors/parse.ts';
import { find, labelOf, type Located } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { quoteSelector } from '../tab/search-text.ts';
import { search } from '../tab/search.ts';

/** One poll of a condition: whether it holds, and a sentence about what was seen. */
export interface Sight {
  /** Undefined if the condition is neither met nor refuted, as with the value of a field that is not there. */
  holds: boolean | undefined;
  seen: string;
  /** The selector matched nothing, so a similar name is worth suggesting. */
  isMissing?: boolean;
  /** The elements that the sentence is about. */
  elements?: PageElement[];
}

const missing = (selector: string) => ({ seen: `${quoteSelector(selector)} is not in the page`, isMissing: true });

export async function checkVisible(operation: PageOperation, selector: string, gone: boolean): Promise<Sight> {
  const element = await findShown(operation, selector).catch((error: unknown) => {
    if (gone && error instanceof PortholeError && error.code === 'STALE_REF') return undefined;
    throw error;
  });
  if (!element) return { holds: false, ...missing(selector) };
  if (element.visible) return { holds: true, seen: `${labelOf(operation, element)} is visible`, elements: [element] };
  return { holds: false, seen: `${quoteSelector(selector)} is hidden` };
}

async function findShown(operation: PageOperation, selector: string): Promise<Located | undefined> {
  const parts = parseCondition(selector);
  if (!parts.some(isName)) return find(operation, selector, 'first');
  const [first] = (await search(operation, parts)).matches;
  if (!first) return undefined;
  const described = await operation.awaitReply(first.world.call('describe', first.id));
  // A snapshot also shows a checkbox that its label stands in for.
  return { world: first.world, ...described, visible: first.reach !== 'hidden', matches: 1 };
}

export async function checkCount(operation: PageOperation, selector: string, wanted: number): Promise<Sight> {
  const parts = parseCondition(selector);
  const { matches } = await search(operation, parts, { keepsInert: true }).catch((error: unknown) => {
    if (wanted === 0 && error instanceof PortholeError && error.code === 'STALE_REF') return { matches: [] };
    throw error;
  });
  const elements = matches.filter(({ reach }) => reach !== 'hidden');
  const shown = elements.length;
  const hidden = matches.length > shown ? ` (${matches.length - shown} hidden)` : '';
  const seen = `${quoteSelector(selector)} matches ${count(shown, 'visible element')}${hidden}`;
  return {
    holds: shown === wanted,
    seen: shown === wanted ? seen : `${seen}, not ${wanted}`,
    isMissing: !matches.length,
    elements,
  };
}

export async function checkValue(operation: PageOperation, selector: string, wanted: string): Promise<Sight> {
  const element = await find(operation, selector);
  if (!element) return { holds: undefined, ...missing(selector) };
  const { values, isMasked } = await operation.awaitReply(element.world.call('valuesOf', element.id));
  const label = labelWithNote(operation, element);
  if (isMasked && wanted)
    throw new PortholeError(
      'BLOCKED_BY_POLICY',
      `${label} is a secret field, so its value cannot be checked. Check what the page does with it instead.`,
    );
  const masked = values.map(operation.tab.browser.maskSecrets);
  const holds = masked.some((value) => squash(value) === squash(wanted));
  const [shown = ''] = holds ? [wanted] : masked;
  return {
    holds,
    elements: [element],
    seen: `${label} holds ${shown ? quote(shown, 300) : 'nothing'}${holds ? '' : `, not ${quote(wanted, 300)}`}`,
  };
}

export async function checkChecked(operation: PageOperation, selector: string, wanted: boolean): Promise<Sight> {
  const element = await find(operation, selector);
  if (!element) return { holds: undefined, ...missing(selector) };
  const { checked } = await operation.awaitReply(element.world.call('fieldOf', element.id));
  const label = labelWithNote(operation, element);
  if (checked === undefined)
    throw new PortholeError('INVALID_ARGUMENT', `${label} cannot be checked. Give a checkbox, a radio or a switch.`);
  const state = checked === 'mixed' ? 'partly checked' : checked ? 'checked' : 'not checked';
  return { holds: checked === wanted, seen: `${label} is ${state}`, elements: [element] };
}

const labelWithNote = (operation: PageOperation, element: Located) =>
  labelOf(operation, element) + (element.matches > 1 ? ` (the first of ${element.matches} matches)` : '');
