import type { Line } from '../in-page/outline.ts';

/** A matching line is shown with its descendants, such as a row's buttons, up to this many lines. */
const MAX_INNER_LINES = 20;

const fold = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** Lines that have every keyword, or failing that any. */
export function matching<Each extends Line>(lines: Each[], query: string): Each[] {
  const words = fold(query)
    .split(/[\s,|"]+/)
    .filter(Boolean);
  const texts = lines.map(({ head, tail }) => fold(head + tail));
  const hasAll = texts.map((text) => words.every((word) => text.includes(word)));
  const hits = hasAll.includes(true) ? hasAll : texts.map((text) => words.some((word) => text.includes(word)));
  let match = { depth: Infinity, until: 0 };
  return withAncestors(lines, ({ depth }, index) => {
    if (depth <= match.depth || index > match.until)
      match = { depth: hits[index] ? depth : Infinity, until: index + MAX_INNER_LINES };
    return depth >= match.depth;
  });
}

/** Lines with a ref, and the frames, forms and dialogs around them. */
export const interactive = <Each extends Line>(lines: Each[]): Each[] =>
  withAncestors(
    lines,
    ({ id }) => id !== undefined,
    ({ head }) => /^(iframe|dialog|alertdialog|form|navigation)\b/.test(head),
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
