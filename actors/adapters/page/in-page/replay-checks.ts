// Chooses a few assertions for a test, from what an action changed or what a snapshot shows.
import { clip } from '../../../../protocol/quote.ts';
import type { ElementCheck } from '../../../../protocol/replay.ts';
import {
  closedCheck,
  goneCheck,
  LIVE_REGION,
  liveRegionOf,
  nameIn,
  orderCheck,
  POPUP,
  popupCheck,
  roleIn,
  stateCheck,
  textCheck,
  tolerant,
} from './line-checks.ts';
import type { Change } from './line-diff.ts';
import { locatorOf, MAX_SOURCE_CHARS } from './locators.ts';
import type { SourcedLine } from './outline.ts';
import { isVisibleForPlaywright } from './playwright-aria.ts';
import { PlaywrightQuery } from './playwright-query.ts';
import { elementAt, isWithin, lineageOf } from './tree.ts';

const MAX_CHECKS = 2;
/** Each try searches the page. */
const MAX_TRIES = 5;
const MAX_SEARCHED_LINES = 200;

type Changed = Change & SourcedLine;

const hasWords = (line: SourcedLine) => /\p{L}{3}|\p{Lo}/u.test(nameIn(line));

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
  const named = inFront(lines.filter(({ line, sources }) => line.head.includes('"') && sources[0] && !line.isInert));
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

/** The lines of a dialog or an overlay that covers the middle of the page, if there is one. */
function inFront(lines: SourcedLine[]): SourcedLine[] {
  const hit = elementAt(innerWidth / 2, innerHeight / 2);
  const layer = hit && lineageOf(hit).findLast((each) => getComputedStyle(each).position === 'fixed');
  const start = layer ? lines.findIndex(({ sources: [source] }) => source && isWithin(source, layer)) : -1;
  return lines.slice(Math.max(start, 0), start < 0 ? undefined : start + MAX_TRIES);
}

const fromLine = ({ line }: SourcedLine, check: ElementCheck | undefined): ElementCheck | undefined =>
  check && { cutFrom: clip(line.head + line.tail, MAX_SOURCE_CHARS), ...check };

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
