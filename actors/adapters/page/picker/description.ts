import { text, type Block } from '../../../../protocol/result.ts';
import { optional } from '../cdp/session.ts';
import type { Component } from '../page-world/component.ts';
import componentSource from '../page-world/component.ts?script';
import { isLibrary, positionsIn } from '../logs/source-maps.ts';
import { shoot } from '../reading/screenshot.ts';
import { styleLines } from '../reading/styles.ts';
import type { PageOperation } from '../tab/operation.ts';
import { find, INTO, labelOf } from '../tab/locate.ts';
import type { PageElement } from '../frames/world.ts';
import { oneLine, quote, squash } from '../../../../protocol/quote.ts';

const MAX_TEXT_CHARS = 500;
const MAX_STACK_FRAMES = 5;

/** All that an agent needs to find a picked element again, in the page and in the source. */
export async function describePick(operation: PageOperation, element: PageElement): Promise<Block[]> {
  const { world, id } = element;
  const located = { ...element, ...(await operation.awaitReply(world.call('describe', id))), matches: 1 };
  const [selector, words, styles, origin] = await Promise.all([
    selectorFor(operation, element),
    operation.awaitReply(world.call('shownTextOf', id, 4 * MAX_TEXT_CHARS)),
    styleLines(operation, element),
    operation.wait(optional(originLines(operation, element))),
  ]);
  const lines = [
    `The person picked ${labelOf(operation, located)}.`,
    `selector: ${selector}`,
    `ref: ${operation.tab.browser.refs.show(element)}`,
    `text: ${quote(squash(words), MAX_TEXT_CHARS)}`,
    ...(origin ?? []),
    ...styles,
  ];
  // An element that has nothing to draw is still worth its description.
  const picture = await operation.wait(optional(shoot(operation, {}, located)));
  return [text(lines.join('\n')), ...(picture?.slice(0, 1) ?? [])];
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
  return isUnique && selector === oneLine(selector, 2_000) ? selector : operation.tab.browser.refs.show(element);
}

async function originLines(operation: PageOperation, { world, id }: PageElement): Promise<string[]> {
  const functionDeclaration = `function () { ${componentSource}; return script.componentOf(this) }`;
  const { result } = await operation.awaitReply(
    world.withPageHandle(id, (objectId) =>
      world.session.send('Runtime.callFunctionOn', { objectId, functionDeclaration, returnByValue: true }),
    ),
  );
  const { framework, name, source, stack = '' } = (result.value ?? {}) as Partial<Component>;
  const place = source ?? (await firstOwnPlace(operation, stack));
  return [
    ...(framework && name ? [`component: ${oneLine(name, 100)} (${oneLine(framework, 20)})`] : []),
    ...(place ? [`source: ${oneLine(place)}`] : []),
  ];
}

/** A bundled library may show what it is only through its source map. */
async function firstOwnPlace({ tab }: PageOperation, stack: string): Promise<string | undefined> {
  for (const position of positionsIn(stack).slice(0, MAX_STACK_FRAMES)) {
    if (isLibrary(position.url)) continue;
    const place = await tab.sourceMaps.describe({ ...position, functionName: undefined });
    if (!isLibrary(place)) return place;
  }
  return undefined;
}
