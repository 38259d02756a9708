export const MASKED = '[masked]';

/** A part of a text, and what to show in its place if that is not `MASKED`. */
export interface Span {
  start: number;
  end: number;
  replacement?: string;
}

/** Spans that overlap are replaced as one. */
export function replaceSpans(text: string, spans: Span[]): string {
  let result = '';
  let copiedTo = 0;
  for (const { start, end, replacement = MASKED } of spans.toSorted((one, other) => one.start - other.start)) {
    if (start >= copiedTo) result += text.slice(copiedTo, start) + replacement;
    copiedTo = Math.max(copiedTo, end);
  }
  return result + text.slice(copiedTo);
}

/** Masks the value after each match of `label`, if `valueAt` finds a secret one. A masked value is not searched again. */
export function maskAfter(
  text: string,
  label: RegExp,
  valueAt: (start: number, label: RegExpExecArray) => Span | undefined,
): string {
  const spans: Span[] = [];
  const labels = new RegExp(label);
  for (let match; (match = labels.exec(text));) {
    const span = valueAt(labels.lastIndex, match);
    if (!span || span.end <= span.start) continue;
    spans.push(span);
    labels.lastIndex = span.end;
  }
  return replaceSpans(text, spans);
}

/** What a sticky pattern matches at `index`, or the empty string. */
export function matchAt(text: string, index: number, sticky: RegExp): string {
  sticky.lastIndex = index;
  return sticky.exec(text)?.[0] ?? '';
}
