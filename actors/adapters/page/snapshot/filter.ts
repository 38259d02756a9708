import type { Line } from '../in-page/outline.ts';
import { statesOf } from './lines.ts';

/** A matching line is shown with its descendants, such as a row's buttons, up to this many lines. */
const MAX_INNER_LINES = 20;

const fold = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** With no line that has every keyword, this many are shown for each keyword. */
const MAX_PARTIAL_HITS = 10;

export interface Matches<Each> {
  lines: Each[];
  /** Set if no line has every keyword. */
  partial?: { missing: string[]; omitted: number };
}

/** Lines that have every keyword, or failing that the first few that have any. */
export function matching<Each extends Line>(lines: Each[], query: string): Matches<Each> {
  const words = fold(query)
    .split(/[\s,|"]+/)
    .filter(Boolean);
  const texts = lines.map((line, index) => fold(line.head === 'row' ? rowText(lines, index) : textOf(line)));
  const hasAll = texts.map((text) => words.every((word) => text.includes(word)));
  if (hasAll.includes(true)) return { lines: withContext(lines, (index) => hasAll[index] === true) };
  const hits = words.map((word) => texts.flatMap((text, index) => (text.includes(word) ? index : [])));
  const shown = new Set(hits.flatMap((indexes) => indexes.slice(0, MAX_PARTIAL_HITS)));
  const missing = words.filter((_, index) => !hits[index]?.length);
  const partial = { missing, omitted: new Set(hits.flat()).size - shown.size };
  return { lines: withContext(lines, (index) => shown.has(index)), partial };
}

const textOf = (line: Line) => line.head + statesOf(line);

/** A row whose cells have their own lines is matched by their text, and so is shown whole. */
function rowText(lines: Line[], index: number): string {
  const row = lines.slice(index, index + MAX_INNER_LINES);
  const end = row.findIndex(({ depth }, at) => at > 0 && depth <= (row[0]?.depth ?? 0));
  return (end < 0 ? row : row.slice(0, end)).map(textOf).join(' ');
}

function withContext<Each extends Line>(lines: Each[], isHit: (index: number) => boolean): Each[] {
  let match = { depth: Infinity, until: 0 };
  return withAncestors(lines, ({ depth }, index) => {
    if (depth <= match.depth || index > match.until)
      match = { depth: isHit(index) ? depth : Infinity, until: index + MAX_INNER_LINES };
    return depth >= match.depth;
  });
}

/** The line of a virtualised list. */
export const isPartial = ({ tail }: Line): boolean => / showing="\d/.test(tail);

/** Lines with a ref that can be used now, and the frames, forms, dialogs and virtualised lists around them. */
export const interactive = <Each extends Line>(lines: Each[]): Each[] =>
  withAncestors(
    lines,
    ({ id, isInert }) => id !== undefined && !isInert,
    (line) => /^(iframe|dialog|alertdialog|form|navigation)\b/.test(line.head) || isPartial(line),
  );

function withAncestors<Each extends Line>(
  lines: Each[],
  keeps: (line: Each, index: number) => boolean,
  isContext: (line: Each) => boolean = () => true,
): Each[] {
  const kept: Each[] = [];
  const path: { line: Each; shown: boolean }[] = [];
  lines.forEach((line, index) => {
    path.splice(line.depth, Infinity, { line, shown: false });
    if (!keeps(line, index)) return;
    let depth = 0;
    for (const step of path) {
      if (!step.shown && (step.line === line || isContext(step.line))) {
        kept.push({ ...step.line, depth });
        step.shown = true;
      }
      if (step.shown) depth += 1;
    }
  });
  return kept;
}
