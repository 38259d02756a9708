import { clip, oneLine, quote, squash } from '../../../../protocol/quote.ts';
import { optional } from '../cdp/session.ts';
import type { Mark } from '../driver.ts';
import type { PageElement } from '../frames/world.ts';
import { shoot } from '../reading/screenshot.ts';
import { styleLines } from '../reading/styles.ts';
import { find, INTO, labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { MAX_URL_CHARS } from '../tab/tab.ts';
import { originLines, projectOf } from './origin.ts';
import { sourcePath } from './source-path.ts';

const MAX_TEXT_CHARS = 500;
const MAX_SELECTOR_CHARS = 1_000;
/** A note keeps its pictures until it is delivered, so a larger one is taken again as JPEG, or else left out. */
const MAX_PICTURE_CHARS = 1_000_000;

/** All that an agent needs to find an element again, in the page and in the source. */
export async function describeElement(
  operation: PageOperation,
  element: PageElement,
  { root, hasStyles }: { root: string; hasStyles: boolean },
): Promise<Mark> {
  const { tab } = operation;
  const { world, id } = element;
  const project = projectOf(tab, root);
  const located = { ...element, ...(await operation.awaitReply(world.call('describe', id))), matches: 1 };
  const [selector, words, styles, origin = []] = await Promise.all([
    selectorFor(operation, element),
    operation.awaitReply(world.call('shownTextOf', id, 4 * MAX_TEXT_CHARS)),
    hasStyles ? styleLines(operation, element, (place) => sourcePath(place, project)) : undefined,
    operation.wait(optional(originLines(operation, element, project))),
  ]);
  const ref = tab.browser.refs.show(element);
  const lines = [`selector: ${selector}`, `ref: ${ref}`, `text: ${quote(squash(words), MAX_TEXT_CHARS)}`, ...origin];
  // An element that has nothing to draw is still worth its description.
  const pictureAs = async (format: 'png' | 'jpeg') => {
    const [first] = (await operation.wait(optional(shoot(operation, { format }, located)))) ?? [];
    return first?.type === 'image' && first.data.length <= MAX_PICTURE_CHARS ? first : undefined;
  };
  const picture = (await pictureAs('png')) ?? (await pictureAs('jpeg'));
  return {
    ref,
    label: labelOf(operation, located),
    pageUrl: clip(tab.frames.main.url, MAX_URL_CHARS),
    lines,
    styles,
    picture,
  };
}

async function stepsTo({ world, id }: PageElement): Promise<string[]> {
  const outer = world.frame.parent ? await stepsTo(await world.frame.owner()) : [];
  return [...outer, ...(await world.call('selectorStepsOf', id))];
}

/** Returns a selector that has been checked to match only this element, or else the element's ref. */
async function selectorFor(operation: PageOperation, element: PageElement): Promise<string> {
  const selector = (await operation.awaitReply(stepsTo(element))).join(INTO);
  const found = await find(operation, selector);
  const isUnique = found?.world === element.world && found.id === element.id && found.matches === 1;
  return isUnique && selector === oneLine(selector, MAX_SELECTOR_CHARS)
    ? selector
    : operation.tab.browser.refs.show(element);
}
