// Turns what an action changed, or what a snapshot shows, into a few assertions for a test.
import { clip } from '../../../../protocol/quote.ts';
import type { ElementCheck, Locator } from '../../../../protocol/replay.ts';
import { steadyPart } from '../../../../protocol/volatile-text.ts';
import { isSpeck } from './decoration.ts';
import type { Change } from './line-diff.ts';
import { locatorOf, MAX_SOURCE_CHARS, textForms, uniqueAmong } from './locators.ts';
import type { SourcedLine } from './outline.ts';
import { isVisibleForPlaywright, normalized } from './playwright-aria.ts';
import { PlaywrightQuery } from './playwright-query.ts';
import { NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { secretFields } from './secret-fields.ts';
import { textOf } from './text.ts';
import { attributeOf, lineageOf, matches, tagOf } from './tree.ts';

const MAX_CHECKS = 2;
/** Each try searches the page. */
const MAX_TRIES = 5;
const MAX_SEARCHED_LINES = 200;
const MAX_TEXT_CHARS = 100;

const LIVE_REGION = '[role=alert], [role=status], [role=log], output';
const POPUP = /^(dialog|alertdialog|menu|listbox)$/;
const ARIA_STATES = ['aria-sort', 'aria-checked', 'aria-pressed', 'aria-selected', 'aria-expanded'];
const STATE_WORDS = [/ (a|de)scending/, / (checked|mixed)/, / pressed/, / selected/, / expanded/];

/** What a page shows while it is on its way to something else. */
const IN_PROGRESS = /^(loading|saving|sending|please wait|compiling|rendering)\b|\p{L}ing\b.{0,30}(…|\.\.\.)$/iu;

type Changed = Change & SourcedLine;

const roleIn = ({ line }: SourcedLine) => line.head.split(' ', 1).join();

function nameIn({ line: { head } }: SourcedLine): string {
  const start = head.indexOf('"');
  return start < 0 ? '' : String(JSON.parse(head.slice(start)));
}

const hasWords = (line: SourcedLine) => /\p{L}{3}|\p{Lo}/u.test(nameIn(line));

const liveRegionOf = (element: Element) => lineageOf(element).find((each) => matches(each, LIVE_REGION));

/** `before` is the page's outline from before the action, and `filled` a field whose new value goes without saying. */
export function checksOfChanges(changes: Changed[], before: SourcedLine[], filled?: Element): ElementCheck[] {
  if (!changes.length) return [];
  const query = new PlaywrightQuery();
  // An input's value is no text of the page's.
  const oldText = before
    .map(({ line, sources }) => line.head + (sources[0] instanceof HTMLInputElement ? '' : line.tail))
    .join('\n');
  const isNew = (text: string) => !oldText.includes(JSON.stringify(text).slice(1, -1));
  const shown = changes.filter(({ sign, sources }) => (sign === '+' || sign === '~') && sources[0]);
  const signed = (sign: Change['sign']) => changes.filter((change) => change.sign === sign);
  const isNews = ({ sources: [source] }: Changed) => source !== undefined && liveRegionOf(source) !== undefined;
  const isPopup = (change: Changed) => POPUP.test(roleIn(change));
  const tries = (lines: Changed[], check: (line: Changed) => ElementCheck | undefined) =>
    lines.slice(0, MAX_TRIES).map((line) => () => fromLine(line, check(line)));

  const opened = signed('+').filter(isPopup);
  const closed = signed('-').filter(isPopup);
  // That a button has expanded says no more than that its menu has opened.
  const isOpener = ({ line }: Changed) => opened.length + closed.length > 0 && / (expanded|collapsed)/.test(line.tail);
  // Each kind of evidence gives one check at most, and the strongest kinds come first.
  const kinds = [
    tries(shown.filter(isNews), (line) => textCheck(line, query, () => true)),
    tries(opened, (line) => popupCheck(line, query)),
    tries(
      signed('~').filter((line) => !isOpener(line)),
      (line) => stateCheck(line, before, query, filled),
    ),
    tries(opened.length ? [] : byTellingFirst(shown.filter((line) => !isNews(line))), (line) =>
      textCheck(line, query, isNew),
    ),
    tries(closed, (line) => closedCheck(line, before, query)),
  ];
  const checks = firstOfEach(kinds, MAX_CHECKS);
  if (checks.length) return checks;
  const weaker = [
    tries(signed('>'), (line) => orderCheck(line, query)),
    tries(signed('-'), (line) => goneCheck(line, query)),
    tries(signed('+'), (line) => tolerant(textCheck(line, query, () => true))),
  ];
  return firstOfEach(weaker, 1);
}

/** Something that a page shows: an alert or a dialog if it has one, or else a heading or its first text. */
export function checkOfPage(lines: SourcedLine[], { needsHeading = false } = {}): ElementCheck | undefined {
  const query = new PlaywrightQuery();
  // An open modal comes first, with its lines indented under it.
  const modalEnd = lines[0]?.line.tail.includes(' modal')
    ? lines.findIndex(({ line }, index) => index > 0 && !line.depth)
    : -1;
  const named = lines
    .slice(0, modalEnd < 0 ? undefined : modalEnd)
    .filter(({ line, sources }) => line.head.includes('"') && sources[0] && !line.isInert);
  const first = (isWanted: (line: SourcedLine) => boolean) =>
    named.slice(0, MAX_SEARCHED_LINES).filter(isWanted).slice(0, 2);
  const candidates = [
    ...first(({ sources: [source] }) => Boolean(source?.closest(`${LIVE_REGION}, dialog, [role$=dialog]`))),
    ...first((line) => roleIn(line) === 'heading'),
    ...(needsHeading ? [] : named.slice(0, MAX_SEARCHED_LINES).filter(hasWords).slice(0, MAX_TRIES)),
  ];
  const [check] = firstOfEach(
    [
      candidates.map(
        (line) => () =>
          fromLine(
            line,
            textCheck(line, query, () => true),
          ),
      ),
    ],
    1,
  );
  if (check ?? needsHeading) return check;
  const control = named.find((line) => line.line.id && hasWords(line))?.sources[0];
  const target = control && isVisibleForPlaywright(control) && locatorOf(control, { isSemantic: true }, query);
  return target ? { kind: 'visible', target } : undefined;
}

const fromLine = ({ line }: SourcedLine, check: ElementCheck | undefined): ElementCheck | undefined =>
  check && { ...check, cutFrom: clip(line.head + line.tail, MAX_SOURCE_CHARS) };

function firstOfEach(kinds: (() => ElementCheck | undefined)[][], most: number): ElementCheck[] {
  const checks: ElementCheck[] = [];
  for (const attempts of kinds) {
    for (const attempt of checks.length < most ? attempts : []) {
      const check = attempt();
      if (check) checks.push(check);
      if (check) break;
    }
  }
  return checks;
}

/** Headings and text say what happened. A new control, such as a Remove button, says less. */
const byTellingFirst = (lines: Changed[]) => {
  const rank = (line: Changed) =>
    !hasWords(line) ? 3 : roleIn(line) === 'heading' ? 0 : line.line.id && !/cell|row/.test(roleIn(line)) ? 2 : 1;
  return lines.filter(({ line }) => line.head.includes('"')).sort((one, other) => rank(one) - rank(other));
};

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
function textCheck(
  line: SourcedLine,
  query: PlaywrightQuery,
  isNew: (text: string) => boolean,
): ElementCheck | undefined {
  const [source] = line.sources;
  const name = nameIn(line);
  const text = IN_PROGRESS.test(name) ? undefined : piecesOf(name).find(isNew);
  if (!source?.isConnected || !text) return undefined;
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
const tolerant = (check: ElementCheck | undefined): ElementCheck | undefined =>
  check && {
    ...check,
    target: check.target.map((part, index, all) => (index === all.length - 1 ? { nth: 0, ...part } : part)),
  };

/** Text for screen readers only. */
const isClippedAway = (element: Element) =>
  element instanceof HTMLElement && element.offsetWidth === 1 && element.offsetHeight === 1;

function popupCheck({ sources: [source] }: SourcedLine, query: PlaywrightQuery): ElementCheck | undefined {
  const popup = source && lineageOf(source).find((each) => POPUP.test(query.roleOf(each) ?? ''));
  const target = popup && isVisibleForPlaywright(popup) && locatorOf(popup, { isSemantic: true }, query);
  return target ? { kind: 'visible', target } : undefined;
}

/** Of two, such as a menu and its submenu, `toBeHidden` would be a strict mode violation until one had gone. */
function closedCheck(line: SourcedLine, before: SourcedLine[], query: PlaywrightQuery): ElementCheck | undefined {
  const part = { by: 'role', role: roleIn(line) } as const;
  const left = query.all([part]);
  if (left.some(isVisibleForPlaywright)) return undefined;
  const wasAlone = !left.length && before.filter((each) => roleIn(each) === part.role).length === 1;
  return wasAlone
    ? { kind: 'visible', target: [part], isNegated: true }
    : { kind: 'count', count: 0, target: [{ ...part, isVisible: left.length > 0 }] };
}

function stateCheck(
  { line, sources: [element] }: SourcedLine,
  before: SourcedLine[],
  query: PlaywrightQuery,
  filled?: Element,
) {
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
    if (text) return checkOf((target) => ({ kind: 'contains', target, text }));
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
function orderCheck(line: SourcedLine, query: PlaywrightQuery): ElementCheck | undefined {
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

function goneCheck(line: SourcedLine, query: PlaywrightQuery): ElementCheck | undefined {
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
