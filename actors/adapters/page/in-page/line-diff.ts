import { idOf } from './ids.ts';
import type { Line, SourcedLine } from './outline.ts';

export interface Change {
  sign: '+' | '~' | '-' | '>';
  line: Line;
}

const textOf = ({ line }: SourcedLine) => line.head + line.tail;
const keyOf = (each: SourcedLine) => `${each.line.id ?? ''} ${textOf(each)}`;

const inertKeyOf = ({ line }: SourcedLine) => `${line.id} ${line.isInert}`;

/** Lines with the same key describe the same element, before and after a change. */
const placeOf = ({ line, sources: [source] }: SourcedLine) =>
  String(line.id ?? `${source ? idOf(source) : ''} ${line.head.split(' ', 1).join()}`);

/** Splits `lines` by whether each has a one-to-one match in `others`. */
function pair(lines: SourcedLine[], others: SourcedLine[], key: (line: SourcedLine) => string) {
  const spare = new Map<string, number>();
  for (const other of others) spare.set(key(other), (spare.get(key(other)) ?? 0) + 1);
  const paired: SourcedLine[] = [];
  const alone: SourcedLine[] = [];
  for (const line of lines) {
    const partners = spare.get(key(line)) ?? 0;
    spare.set(key(line), partners - 1);
    (partners > 0 ? paired : alone).push(line);
  }
  return { paired, alone };
}

export const linesOnlyIn = (lines: SourcedLine[], others: SourcedLine[]): SourcedLine[] =>
  pair(lines, others, keyOf).alone;

/** Returns the lines that were added (+), changed (~), moved (>) and removed (-), in linear time. */
export function diffLines(before: SourcedLine[], after: SourcedLine[]): (Change & SourcedLine)[] {
  const old = pair(before, after, keyOf);
  const now = pair(after, before, keyOf);
  // A re-rendered line with the same text is reported once, with its new ref.
  const gone = pair(old.alone, now.alone, textOf).alone;
  const isChanged = new Set(pair(now.alone, old.alone, placeOf).paired);
  const went = pair(gone, now.alone, placeOf).alone;
  const signed = (sign: Change['sign']) => (line: SourcedLine) => ({ sign, ...line });
  const changes = [
    ...now.alone.map((each) => signed(isChanged.has(each) ? '~' : '+')(each)),
    ...(now.alone.length && went.length ? [] : reordered(old.paired, now.paired)).map(signed('>')),
    ...went.map(signed('-')),
  ];
  // Opening a modal makes the whole page inert, so inertness is reported only if it is all that changed.
  return changes.length ? changes : pair(after, before, inertKeyOf).alone.map(signed('~'));
}

/** The range of lines whose order changed, in the new order. */
function reordered(before: SourcedLine[], after: SourcedLine[]): SourcedLine[] {
  const oldKeys = before.map(keyOf);
  const differs = (line: SourcedLine, index: number) => keyOf(line) !== oldKeys[index];
  const first = after.findIndex(differs);
  return first < 0 ? [] : after.slice(first, after.findLastIndex(differs) + 1);
}
