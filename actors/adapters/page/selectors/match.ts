// Decides which of a page's elements a name means. This runs in the host, on names whose secrets have been masked, so
// that a match tells an agent no more than a snapshot does.
import { runInNewContext } from 'node:vm';
import { distance } from 'fastest-levenshtein';
import { PortholeError } from '../../../../protocol/errors.ts';
import { squash } from '../../../../protocol/quote.ts';
import type { Candidate } from '../in-page/candidates.ts';
import type { NameQuery } from './parse.ts';

const REGEXP_TIMEOUT_MS = 500;

/** How well a name fits, best first. */
const FIT = { same: 0, sameButCase: 1, cell: 2, words: 3, start: 4 } as const;

const isWhole = (fit: number) => fit < FIT.cell;

/** A longer text is wrapped by a snapshot, perhaps in the middle of a word. */
const MAX_WORD_CHARS = 100;

/** A letter or digit of a script that puts spaces between its words. */
const WORD_CHARACTER = /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}]/u;

const MAX_COMPARED_CHARS = 200;
const MIN_LIKENESS = 0.5;

export const REACH_ORDER = ['usable', 'inert', 'hidden'] as const;

const fold = (text: string) =>
  squash(text.normalize('NFKC'))
    .toLowerCase()
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u201c\u201d]/g, '"');

/** The candidates that fit best. A whole name wins over a part, and then a usable element over its twins. */
export function bestMatches<Each extends Candidate>(candidates: Each[], query: NameQuery): Each[] {
  const fits = fitsOf(candidates, query);
  const ranked = candidates.flatMap((candidate, index) => {
    const fit = fits[index] ?? Infinity;
    const lacking = query.states.filter((state) => !hasState(candidate, state));
    const isRuledOut = lacking.some((state) => query.requiresStates === true || state.startsWith('hint='));
    if (fit === Infinity || isRuledOut) return [];
    const isOtherRole = !query.isAnyRole && candidate.role !== query.role;
    const reach = REACH_ORDER.indexOf(candidate.reach);
    const rank = [Number(!isWhole(fit)), reach, 2 * fit, Number(isOtherRole), lacking.length];
    return { candidate, rank: rank.reduce((sum, digit) => sum * 100 + digit) };
  });
  const best = ranked.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  return ranked.flatMap(({ candidate, rank }) => (rank === best ? candidate : []));
}

/** Whether the query's name fits at all. */
export const fitsName = (candidate: Candidate, query: NameQuery): boolean => fitsOf([candidate], query)[0] !== Infinity;

const hasState = ({ states }: Candidate, state: string) =>
  state.startsWith('!') ? !states.includes(state.slice(1)) : states.includes(state);

function fitsOf(candidates: Candidate[], { name, isExact }: NameQuery): number[] {
  if (name === undefined) return candidates.map(() => FIT.same);
  if (name instanceof RegExp) return testAll(name, candidates).map((passes) => (passes ? FIT.same : Infinity));
  const wanted = { exact: squash(name), folded: fold(name) };
  return candidates.map(({ names }) => {
    // An element's text, which follows its name, must not tie with another element's name.
    const fit = Math.min(...names.map((each, index) => fitOf(each, wanted) + (index ? 0.5 : 0)));
    return isExact && !isWhole(fit) ? Infinity : fit;
  });
}

function fitOf(name: string, { exact, folded }: { exact: string; folded: string }): number {
  if (squash(name) === exact) return FIT.same;
  const whole = fold(name);
  if (whole === folded) return FIT.sameButCase;
  // A snapshot or a reply clips a long name. NFKC has turned its ellipsis into dots.
  if (exact.length > 1 && exact.endsWith('…') && whole.startsWith(folded.slice(0, -3))) return FIT.sameButCase;
  if (!folded || !whole.includes(folded)) return Infinity;
  return name.split(/ \| |[\t\n]/).some((cell) => fold(cell) === folded) ? FIT.cell : fitOfPart(whole, folded);
}

/** A part starts where a word does, and cuts no number: "subscribe" is not in "Unsubscribe", nor "Order 1" in "Order 18". */
function fitOfPart(whole: string, part: string): number {
  const joins = (at: number, kind: RegExp) => kind.test(whole[at - 1] ?? '') && kind.test(whole[at] ?? '');
  let fit = Infinity;
  for (let start = whole.indexOf(part); start >= 0; start = whole.indexOf(part, start + 1)) {
    const end = start + part.length;
    if (part.length > MAX_WORD_CHARS) return FIT.words;
    if (joins(start, WORD_CHARACTER) || joins(end, /\d/)) continue;
    if (!joins(end, WORD_CHARACTER)) return FIT.words;
    fit = FIT.start;
  }
  return fit;
}

/** The time limit keeps an expression that backtracks without end from stopping the host. */
function testAll(pattern: RegExp, candidates: Candidate[]): boolean[] {
  const all = candidates.map(({ names }) => names.map(squash));
  const passes: boolean[] = [];
  try {
    const script = 'for (const names of all) passes.push(names.some((name) => pattern.test(name)))';
    runInNewContext(script, { all, pattern, passes }, { timeout: REGEXP_TIMEOUT_MS });
    return passes;
  } catch (cause) {
    throw new PortholeError('INVALID_ARGUMENT', 'The regular expression takes too long. Simplify it.', { cause });
  }
}

/** The candidates whose names are most like the query's, best first. Those of its role have a head start. */
export function nearestMatches<Each extends Candidate>(candidates: Each[], { role, name }: NameQuery): Each[] {
  const wanted = typeof name === 'string' ? fold(name).slice(0, MAX_COMPARED_CHARS) : '';
  const likeness = (text: string) => {
    const other = fold(text).slice(0, MAX_COMPARED_CHARS);
    if (!wanted || !other) return 0;
    const byEdits = 1 - distance(wanted, other) / Math.max(wanted.length, other.length);
    const isPart = other.includes(wanted) || (other.length > 2 && wanted.includes(other));
    return isPart ? Math.max(byEdits, MIN_LIKENESS) : byEdits;
  };
  return candidates
    .map((candidate) => {
      const [own = ''] = candidate.names;
      const byName = Math.max(...[own, ...own.split(' | ')].map(likeness));
      const hasRole = candidate.role === role && role !== 'text';
      // Any element of the role is worth naming, but only after all whose names are alike.
      return { candidate, score: byName >= MIN_LIKENESS ? 1 + byName + (hasRole ? 0.2 : 0) : hasRole ? byName : -1 };
    })
    .filter(({ score }) => score >= 0)
    .sort((one, other) => other.score - one.score)
    .filter(({ score }, _, [best]) => score >= 1 || (best?.score ?? 0) < 1)
    .map(({ candidate }) => candidate);
}
