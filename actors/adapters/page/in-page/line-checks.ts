// The assertion, if there is a good one, that a snapshot line has appeared, changed, moved or gone.
import { clip } from '../../../../protocol/quote.ts';
import type { ElementCheck, Locator } from '../../../../protocol/replay.ts';
import { steadyPart } from '../../../../protocol/volatile-text.ts';
import { isSpeck } from './decoration.ts';
import { locatorOf, MAX_SOURCE_CHARS, textForms, uniqueAmong } from './locators.ts';
import type { SourcedLine } from './outline.ts';
import { isVisibleForPlaywright, normalized } from './playwright-aria.ts';
import { PlaywrightQuery } from './playwright-query.ts';
import { NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { secretFields } from './secret-fields.ts';
import { textOf } from './text.ts';
import { attributeOf, lineageOf, matches, tagOf } from './tree.ts';

const MAX_TEXT_CHARS = 100;

export const LIVE_REGION = '[role=alert], [role=status], [role=log], output';
export const POPUP = /^(dialog|alertdialog|menu|listbox)$/;
const ARIA_STATES = ['aria-sort', 'aria-checked', 'aria-pressed', 'aria-selected', 'aria-expanded'];
const STATE_WORDS = [/ (a|de)scending/, / (checked|mixed)/, / pressed/, / selected/, / expanded/];

/** What a page shows while it is on its way to something else. */
const IN_PROGRESS = /^(loading|saving|sending|please wait|compiling|rendering)\b|\p{L}ing\b.{0,30}(…|\.\.\.)$/iu;

export const roleIn = ({ line }: SourcedLine): string => line.head.split(' ', 1).join();

export function nameIn({ line: { head } }: SourcedLine): string {
  const start = head.indexOf('"');
  return start < 0 ? '' : String(JSON.parse(head.slice(start)));
}

export const liveRegionOf = (element: Element): Element | undefined =>
  lineageOf(element).find((each) => matches(each, LIVE_REGION));

/** The lines or cells of a text that are worth asserting, each with what it holds that is steady. */
function piecesOf(text: string): string[] {
  const pieces = text.split(/\n| \| /).map((piece) =>
    normalized(piece)
      .slice(0, MAX_TEXT_CHARS)
      .replace(/…$|[\ud800-\udbff]$/, '')
      .trim(),
  );
  const telling = pieces.filter((piece) => /[\p{L}\p{N}]/u.test(piece) && steadyPart(piece, { isChosen: true }));
  const hasLetters = (piece: string) => Number(/\p{L}/u.test(piece));
  return telling.sort((one, other) => hasLetters(other) - hasLetters(one));
}

/** The exporter cuts ids and dates from the text, since only it knows which of them the test typed itself. */
export function textCheck(
  line: SourcedLine,
  query: PlaywrightQuery,
  isNew: (text: string) => boolean,
): ElementCheck | undefined {
  const [source] = line.sources;
  const name = nameIn(line);
  if (!source?.isConnected || IN_PROGRESS.test(name)) return undefined;
  // A card's name joins its blocks with spaces, which the DOM's text lacks.
  const isCard = /^(clickable|draggable)$/.test(roleIn(line)) && source.childElementCount > 1;
  const whole = isCard ? textOf(source).slice(0, MAX_SOURCE_CHARS) : name;
  const text = piecesOf(whole).find((piece) => isNew(piece) && (!isCard || name.includes(piece)));
  if (!text) return undefined;
  const holds = (element: Element) => query.textOf(element).includes(text);
  const region = liveRegionOf(source);
  const holder =
    region && holds(region) && !isSpeck(region) && locatorOf(region, { ignoresText: true, isSemantic: true }, query);
  if (holder) return { kind: 'contains', target: holder, text };
  // An editor draws its lines beside its input.
  const scope = lineageOf(source).slice(0, 4).find(holds);
  const element = scope && query.all([{ by: 'text', text }], scope).find(isVisibleForPlaywright);
  if (!element || lineageOf(element).slice(0, 3).some(isClippedAway)) return undefined;
  const isSteady = steadyPart(text) === text;
  // A cell's name would also match while the text is still in the cell's editor.
  const isNamed = NAMED_BY_CONTENT.has(roleIn(line));
  const byName = isSteady && isNamed && query.textOf(source) === text && locatorOf(source, { isSemantic: true }, query);
  if (byName && byName.at(-1)?.text === text) return { kind: 'visible', target: byName };
  const forms = textForms(steadyPart(text) ?? '').map((form) => ({ by: 'text', ...form }) as const);
  const byText = uniqueAmong(element, forms, query);
  const hasHiddenTwin = byText?.at(-1)?.isVisible;
  if (byText && isSteady)
    return hasHiddenTwin ? tolerant({ kind: 'visible', target: byText }) : { kind: 'visible', target: byText };
  const target = byText ?? locatorOf(element, { ignoresText: true }, query);
  return target && { kind: 'contains', target, text };
}

/** On a faster run, an older twin may still be fading out, which would be a strict mode violation. */
export const tolerant = (check: ElementCheck | undefined): ElementCheck | undefined =>
  check && {
    ...check,
    target: check.target.map((part, index, all) => (index === all.length - 1 ? { nth: 0, ...part } : part)),
  };

/** Text for screen readers only. */
const isClippedAway = (element: Element) =>
  element instanceof HTMLElement && element.offsetWidth === 1 && element.offsetHeight === 1;

export function popupCheck({ sources: [source] }: SourcedLine, query: PlaywrightQuery): ElementCheck | undefined {
  const popup = source && lineageOf(source).find((each) => POPUP.test(query.roleOf(each) ?? ''));
  const target = popup && isVisibleForPlaywright(popup) && locatorOf(popup, { isSemantic: true }, query);
  return target ? { kind: 'visible', target } : undefined;
}

/** Of two, such as a menu and its submenu, `toBeHidden` would be a strict mode violation until one had gone. */
export function closedCheck(
  line: SourcedLine,
  before: SourcedLine[],
  query: PlaywrightQuery,
): ElementCheck | undefined {
  const part = { by: 'role', role: roleIn(line) } as const;
  const left = query.all([part]);
  if (left.some(isVisibleForPlaywright)) return undefined;
  const wasAlone = !left.length && before.filter((each) => roleIn(each) === part.role).length === 1;
  return wasAlone
    ? { kind: 'visible', target: [part], isNegated: true }
    : { kind: 'count', count: 0, target: [{ ...part, isVisible: left.length > 0 }] };
}

export function stateCheck(
  { line, sources: [element] }: SourcedLine,
  before: SourcedLine[],
  query: PlaywrightQuery,
  filled?: Element,
): ElementCheck | undefined {
  const old = before.find((each) => each.sources[0] === element && each.line.id === line.id)?.line.tail;
  if (!element || typeof old !== 'string') return undefined;
  const checkOf = (check: (target: Locator) => ElementCheck): ElementCheck | undefined => {
    const target = locatorOf(element, { ignoresText: !line.head.includes('"') || line.tail.includes('value=') }, query);
    return target && check(target);
  };
  const withoutValue = (tail: string) => tail.replace(/"(?:\\.|[^"\\])*"/g, '');
  const hasChanged = (word: RegExp) => word.exec(withoutValue(old))?.[0] !== word.exec(withoutValue(line.tail))?.[0];
  const valueIn = (tail: string) => / value=("(?:\\.|[^"\\])*")/.exec(tail)?.[1] ?? '';
  if (element instanceof HTMLInputElement && element !== filled && hasChanged(/ checked/))
    return checkOf((target) => ({ kind: 'checked', target, isNegated: !element.checked }));
  if (valueIn(old) !== valueIn(line.tail) && !secretFields.isSecret(element)) {
    const isNative = matches(element, 'input, textarea, select');
    if (isNative && (element === filled || matches(element, 'select, [type=file]'))) return undefined;
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)
      return checkOf((target) => ({ kind: 'value', target, text: element.value }));
    const text = piecesOf(textOf(element)).find(
      (each) => !old.includes(JSON.stringify(each).slice(1, -1)) && query.textOf(element).includes(each),
    );
    const cutFrom = clip(textOf(element), MAX_SOURCE_CHARS);
    if (text && normalized(cutFrom).includes(text))
      return checkOf((target) => ({ kind: 'contains', target, text, cutFrom }));
  }
  const name = ARIA_STATES.find((each, index) => hasChanged(STATE_WORDS[index] ?? /$/) && attributeOf(element, each));
  const text = name && attributeOf(element, name);
  if (name === 'aria-checked' && text !== 'mixed')
    return checkOf((target) => ({ kind: 'checked', target, isNegated: text !== 'true' }));
  if (name && text) return checkOf((target) => ({ kind: 'attribute', target, name, text }));
  if (hasChanged(/ disabled/))
    return checkOf((target) => ({ kind: 'disabled', target, isNegated: !line.tail.includes(' disabled') }));
  return undefined;
}

/** After a sort or a drag, which item is where. */
export function orderCheck(line: SourcedLine, query: PlaywrightQuery): ElementCheck | undefined {
  const [source] = line.sources;
  const [text] = piecesOf(nameIn(line));
  const isItem = (each: Element) =>
    /^(row|listitem)$/.test(roleOf(each) ?? '') ||
    [each.previousElementSibling, each.nextElementSibling].some(
      (other) => other && tagOf(other) === tagOf(each) && !matches(each, 'td, th'),
    );
  const item = source && lineageOf(source).find(isItem);
  const parent = item?.parentElement;
  const list = parent && text && query.textOf(item).includes(text) && locatorOf(parent, { ignoresText: true }, query);
  if (!list) return undefined;
  const role = query.roleOf(item);
  const part =
    role === 'row' || role === 'listitem'
      ? ({ by: 'role', role } as const)
      : ({ by: 'css', text: ':scope > *' } as const);
  const nth = query.all([part], parent).indexOf(item);
  return nth < 0 ? undefined : { kind: 'contains', target: [...list, { ...part, nth }], text };
}

export function goneCheck(line: SourcedLine, query: PlaywrightQuery): ElementCheck | undefined {
  const text = piecesOf(nameIn(line)).find((piece) => steadyPart(piece, { isChosen: true }) === piece);
  // A name may have been a label, which `getByText` never matched.
  const wasText =
    /^(text|status|alert)$/.test(roleIn(line)) ||
    line.sources.some((source) => normalized(source.textContent).includes(text ?? ''));
  if (!text || !wasText) return undefined;
  const part = { by: 'text', text, isExact: /\d$/.test(text) } as const;
  const left = query.all([part]);
  return left.some(isVisibleForPlaywright)
    ? undefined
    : { kind: 'count', count: 0, target: [{ ...part, isVisible: left.length > 0 }] };
}

/** That an element holds a text: a drop-down its choice, or a drop target what was dragged to it. */
export function checkOfHolder(holder: Element, text: string): ElementCheck | undefined {
  const query = new PlaywrightQuery();
  const [piece] = piecesOf(text);
  const target = piece && query.textOf(holder).includes(piece) && locatorOf(holder, { ignoresText: true }, query);
  return target ? { kind: 'contains', target, text: piece, cutFrom: clip(text, MAX_SOURCE_CHARS) } : undefined;
}
