import type { Protocol } from 'devtools-protocol';
import type { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import type { PageElement } from '../frames/world.ts';
import { oneLine } from '../../../../protocol/quote.ts';
import { boxOf } from './boxes.ts';

type Sheets = Map<string, Protocol.CSS.CSSStyleSheetHeader>;

const MAX_RULES = 25;
const MAX_RULE_CHARS = 600;

const INHERITED =
  /^(color|font|line-height|letter-spacing|text-(align|indent|transform)|white-space|visibility|cursor|direction)/;

interface Rule {
  selector: string;
  style: Protocol.CSS.CSSStyle;
  origin?: Protocol.CSS.CSSRule;
  inherited: boolean;
}

/** An element's box, and each declaration that wins the cascade, under its rule and the place where that is written. */
export async function styleLines(
  operation: PageOperation,
  element: PageElement,
  formatPlace = (place: string) => place,
): Promise<string[]> {
  const [box, layout, { matched, sheets }] = await Promise.all([
    boxOf(operation, element),
    operation.awaitReply(element.world.call('layoutOf', element.id)),
    operation.awaitReply(matchedStyles(element)),
  ]);
  const rules = winners(cascadeOf(matched)).slice(0, MAX_RULES);
  const ruleLines = rules.map(async ({ rule, declarations }) => {
    const conditions = (rule.origin?.media ?? []).map(({ text }) => `@media ${text} `).join('');
    const body = oneLine(`${conditions}${rule.selector} { ${declarations.join('; ')} }`, MAX_RULE_CHARS);
    return `  ${body} ${formatPlace(await placeOf(operation.tab, element, rule, sheets))}${rule.inherited ? ', inherited' : ''}`;
  });
  const round = (pixels: number) => Math.round(pixels * 10) / 10;
  return [
    box
      ? `box: x=${round(box.x)} y=${round(box.y)} width=${round(box.width)} height=${round(box.height)}`
      : 'box: none',
    `computed: ${Object.entries(layout)
      .map(([name, value]) => `${name}: ${value}`)
      .join('; ')}`,
    rules.length ? 'winning rules:' : "winning rules: only the browser's own",
    ...(await operation.wait(Promise.all(ruleLines))),
  ];
}

/** The CSS domain slows every style change down, so it is on only for this. */
async function matchedStyles({ world, id }: PageElement) {
  const { session } = world;
  const sheets: Sheets = new Map();
  const stopListening = session.on('CSS.styleSheetAdded', ({ header }) => sheets.set(header.styleSheetId, header));
  try {
    await Promise.all([session.send('DOM.getDocument', { depth: 0 }), session.send('CSS.enable')]);
    const { nodeId } = await world.withHandle(id, (objectId) => session.send('DOM.requestNode', { objectId }));
    return { matched: await session.send('CSS.getMatchedStylesForNode', { nodeId }), sheets };
  } finally {
    stopListening();
    session.sendMayFail('CSS.disable');
    session.sendMayFail('DOM.disable');
  }
}

/** The page's rules, strongest first. */
function cascadeOf(matched: Protocol.CSS.GetMatchedStylesForNodeResponse): Rule[] {
  return [matched, ...(matched.inherited ?? [])].flatMap(({ inlineStyle, matchedCSSRules = [] }, depth) => {
    const inherited = depth > 0;
    const rules = matchedCSSRules
      .filter(({ rule }) => rule.origin === 'regular')
      .map(({ rule }) => ({ selector: rule.selectorList.text, style: rule.style, origin: rule, inherited }));
    return [
      ...(inlineStyle ? [{ selector: 'style attribute', style: inlineStyle, inherited }] : []),
      ...rules.reverse(),
    ];
  });
}

function winners(rules: Rule[]): { rule: Rule; declarations: string[] }[] {
  const all = rules.flatMap((rule) => {
    const { cssProperties } = rule.style;
    // Longhands that a shorthand implies have no place in the source.
    const written = cssProperties.some(({ range }) => range)
      ? cssProperties.filter(({ range }) => range)
      : cssProperties;
    const applies = ({ name, disabled, parsedOk }: Protocol.CSS.CSSProperty) =>
      !disabled && parsedOk !== false && (!rule.inherited || INHERITED.test(name));
    return written
      .filter(applies)
      .reverse()
      .map((property) => ({ rule, property }));
  });
  const weightOf = ({ rule, property }: (typeof all)[number]) => (property.important && !rule.inherited ? 1 : 0);
  const settled = new Set<string>();
  const won = all
    .toSorted((one, other) => weightOf(other) - weightOf(one))
    .filter(({ property }) => {
      const longhands = (property.longhandProperties ?? [property]).map(({ name }) => name);
      const wins = longhands.some((name) => !settled.has(name));
      for (const name of longhands) settled.add(name);
      return wins;
    });
  return rules.flatMap((rule) => {
    const own = won.filter((each) => each.rule === rule).reverse();
    return own.length ? { rule, declarations: own.map(({ property }) => `${property.name}: ${property.value}`) } : [];
  });
}

async function placeOf(tab: Tab, { world }: PageElement, { origin }: Rule, sheets: Sheets): Promise<string> {
  const sheet = sheets.get(origin?.styleSheetId ?? '');
  const range = origin?.selectorList.selectors[0]?.range;
  if (!sheet || !range) return origin ? 'added by a script' : 'inline';
  const url = sheet.sourceURL || (await devServerFileOf(world, sheet));
  if (!url) return `a style element added by a script, line ${range.startLine + 1}`;
  const lineNumber = sheet.startLine + range.startLine;
  const columnNumber = range.startColumn + (range.startLine ? 0 : sheet.startColumn);
  return tab.sourceMaps.describeWith({ url, lineNumber, columnNumber }, sheet.sourceMapURL);
}

/** Vite puts each CSS file in a style element that names it. */
async function devServerFileOf(world: PageElement['world'], { ownerNode }: Protocol.CSS.CSSStyleSheetHeader) {
  if (!ownerNode) return undefined;
  const { attributes = [] } = (await world.session.send('DOM.describeNode', { backendNodeId: ownerNode })).node;
  const at = attributes.indexOf('data-vite-dev-id');
  return at < 0 ? undefined : attributes[at + 1];
}
