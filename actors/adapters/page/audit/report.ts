// Formats an audit. Every finding comes first, with a few of its places, and the other places follow on later pages.
import { checkOffset } from '../../../../protocol/paging.ts';
import { count } from '../../../../protocol/quote.ts';
import type { Check } from '../../../../protocol/tools/audit-tools.ts';
import { SEVERITIES, type Finding } from './finding.ts';

/** Leaves room within 4 kB for the line on how to get the rest, and for the masks that replace secrets. */
const MAX_BYTES = 3_600;
const FIRST_PLACES = 3;

interface Audit {
  checks: { check: Check; findings: Finding[] }[];
  /** What was audited, as in "at 1280x720". */
  subject: string;
  notes: string[];
  isPartial: boolean;
}

/** One unit of `offset`. A heading is left out if it would repeat the one before. */
interface Entry {
  heading: string;
  places: string[];
}

const bytesOf = (lines: string[]) => Buffer.byteLength(lines.join('\n'));

export function formatAudit({ checks, subject, notes, isPartial }: Audit, offset = 0): string {
  const findings = checks
    .flatMap((each) => each.findings)
    .sort((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));
  const entries = [...findings.map((each) => entryOf(each, FIRST_PLACES)), ...findings.flatMap(laterEntriesOf)];
  checkOffset(offset, entries.length);
  const verdict = isPartial ? 'Incomplete: no problems in the part that was checked' : 'No problems found';
  if (!findings.length)
    return [`${verdict} ${subject} (${checks.map(({ check }) => check).join(', ')}).`, ...notes].join(' ');

  const tally = checks.map(({ check, findings: own }) => `${check} ${own.length}`).join(', ');
  const head = [`${count(findings.length, 'problem')} ${subject}, worst first (${tally}).`];
  if (!offset && notes.length) head.push(notes.join(' '));
  const whole = [...head, ...linesOf(findings.map((each) => entryOf(each, Infinity)))];
  if (!offset && bytesOf(whole) <= MAX_BYTES) return whole.join('\n');

  const pageTo = (end: number) => [...head, ...linesOf(entries.slice(offset, end))];
  const last = offset ? entries.length : findings.length;
  let end = offset + 1;
  while (end < last && bytesOf(pageTo(end + 1)) <= MAX_BYTES) end += 1;
  if (end === entries.length) return pageTo(end).join('\n');
  const rest =
    end < findings.length ? count(findings.length - end, 'more problem') : count(entries.length - end, 'more place');
  return [...pageTo(end), `Cut: pass offset=${end} for ${rest}, or narrow it with checks or a selector.`].join('\n');
}

function entryOf({ severity, problem, fix, places, unlisted = 0 }: Finding, maxPlaces: number): Entry {
  const shown = places.slice(0, maxPlaces);
  const total = places.length + unlisted;
  const share = shown.length < total ? `, ${shown.length} of ${total} shown` : '';
  return { heading: `[${severity}] ${problem}${share}. Fix: ${fix}`, places: shown };
}

function laterEntriesOf({ severity, problem, places, unlisted }: Finding): Entry[] {
  const limit = unlisted ? ` (the last ${unlisted} are not listed)` : '';
  return places
    .slice(FIRST_PLACES)
    .map((place) => ({ heading: `[${severity}] ${problem}, continued${limit}:`, places: [place] }));
}

const linesOf = (entries: Entry[]) =>
  entries.flatMap(({ heading, places }, index) => [
    ...(heading === entries[index - 1]?.heading ? [] : [heading]),
    ...places.map((place) => `  ${place}`),
  ]);
