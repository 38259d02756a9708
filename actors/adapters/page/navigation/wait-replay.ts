// Turns a wait that has passed into an assertion for an exported test.
import type { ElementCheck, Input, Locator, LocatorPart } from '../../../../protocol/replay.ts';
import { squash } from '../../../../protocol/quote.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { optional } from '../cdp/session.ts';
import { checksInTab, frameChain } from '../frames/locators.ts';
import type { PageElement } from '../frames/world.ts';
import { CONTROLS, isShownRole } from '../in-page/role-names.ts';
import { parseSelector, type SelectorPart } from '../selectors/parse.ts';
import type { PageOperation } from '../tab/operation.ts';
import { patternSource } from '../text/pattern.ts';

const MAX_FRAMES = 12;

const UNEXPORTABLE: Input = { kind: 'unexportable', reason: 'No Playwright locator says the same as this wait' };

/** `elements` are what the last poll found. `earlier` is from a poll that saw the element which has now gone. */
export async function recordWait(
  operation: PageOperation,
  args: PageArgs<'wait_for'>,
  elements: PageElement[],
  earlier: ElementCheck | undefined,
): Promise<void> {
  const { replay } = operation;
  const { url, networkIdle, gone } = args;
  if (url) return void replay.checks.push({ kind: 'urlPattern', pattern: patternSource(url), isNegated: gone });
  if (networkIdle) return void replay.checks.push({ kind: 'networkIdle' });
  const check = earlier
    ? { ...earlier, isNegated: true }
    : await optional(operation.awaitReply(checkOf(operation, args, elements)));
  if (check) replay.checks.push(check);
  else replay.inputs = [UNEXPORTABLE];
}

export const visibleCheck = async ({ world, id }: PageElement): Promise<ElementCheck | undefined> =>
  (await checksInTab(world.frame, [await world.call('checkOfVisible', id)]))[0];

async function checkOf(
  operation: PageOperation,
  args: PageArgs<'wait_for'>,
  elements: PageElement[],
): Promise<ElementCheck | undefined> {
  const { selector, text = '', gone, count, value, checked } = args;
  if (!selector && !gone) return textCheck(operation, squash(text));
  if (!selector) return { kind: 'count', count: 0, target: [{ by: 'text', text: squash(text), isVisible: true }] };
  const parts = parseSelector(selector);
  const guesses = guessesFor(parts);
  const [first] = elements;
  if (first && count !== undefined) return countCheck(guesses, first, elements, args);
  if (first && (value !== undefined || checked !== undefined)) {
    const { world, id } = first;
    const [check] = await checksInTab(world.frame, [
      await world.call(value === undefined ? 'checkOfChecked' : 'checkOfValue', id),
    ]);
    return check && 'text' in check && gone ? { ...check, text: value ?? '', isNegated: true } : check;
  }
  if (first && !gone) return visibleCheck(first);
  const whole = guesses.filter(({ length }) => length === parts.length);
  const target = await (await operation.world()).call('locatorOfAll', whole, []);
  return (
    target &&
    ({ kind: 'count', target, count: count ?? 0, isNegated: gone && count !== undefined } satisfies ElementCheck)
  );
}

async function textCheck({ tab }: PageOperation, text: string): Promise<ElementCheck> {
  for (const frame of tab.frames.main.family().slice(0, MAX_FRAMES)) {
    const ask = () => frame.world().then((world) => world.call('checkOfText', text));
    const [check] = await checksInTab(frame, [await (frame.parent ? frame.ifResponsive(ask) : ask())]);
    if (check) return check;
  }
  return { kind: 'shows', target: [{ by: 'css', text: 'body' }], text };
}

async function countCheck(
  guesses: Locator[],
  { world }: PageElement,
  elements: PageElement[],
  { count = 0, gone }: PageArgs<'wait_for'>,
) {
  if (elements.some((each) => each.world !== world)) return undefined;
  const ids = elements.map(({ id }) => id);
  const [chain, target] = await Promise.all([frameChain(world.frame), world.call('locatorOfAll', guesses, ids)]);
  return (
    chain && target && ({ kind: 'count', target: [...chain, ...target], count, isNegated: gone } satisfies ElementCheck)
  );
}

/** Locators that may mean the same as a selector: for all of its parts, and then for fewer, as the first may be frames. */
function guessesFor(parts: SelectorPart[]): Locator[] {
  const [first, ...rest] = parts;
  if (!first) return [];
  const tails = guessesFor(rest);
  const whole = rest.length ? tails.filter(({ length }) => length === rest.length) : [[]];
  return [...partsFor(first).flatMap((part) => whole.map((tail) => [part, ...tail])), ...tails].slice(0, 50);
}

function partsFor({ css, query }: SelectorPart): LocatorPart[] {
  const byCss: LocatorPart[] = css ? [{ by: 'css', text: css }] : [];
  if (!query || query.name instanceof RegExp || query.states.length) return byCss;
  const { role, name: text } = query;
  if (!text) return isShownRole(role) ? [{ by: 'role', role }, ...byCss] : byCss;
  const byText: LocatorPart[] = [
    { by: 'text', text },
    { by: 'text', text, isExact: true },
  ];
  if (!isShownRole(role)) return byText;
  const byName: LocatorPart[] = [
    { by: 'role', role, text },
    { by: 'role', role, text, isExact: true },
  ];
  const byContent: LocatorPart = { by: 'role', role, hasText: text.split(' | ', 1).join() };
  return CONTROLS.has(role) || role === 'heading' ? byName : [byContent, ...byName];
}
