import { OnDemand } from '../frames/on-demand.ts';
import type { World } from '../frames/world.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { inEach, unfinishedNotes, type Scope } from './documents.ts';
import type { Finding, Outcome } from './finding.ts';
import type * as inPage from './in-page/layout.ts';
import script from './in-page/layout.ts?script';

const layout = new OnDemand<typeof inPage>(script);

const overflow = (cause: string, fix: string) =>
  ({ severity: 'serious', problem: `Sideways overflow: ${cause}`, fix }) as const;

const KINDS: Record<inPage.LayoutFault['kind'], Omit<Finding, 'places'>> = {
  'covered.control': {
    severity: 'critical',
    problem: 'A control is covered',
    fix: 'Move the cover or make room for it; if it is only decoration, give it pointer-events: none.',
  },
  'clipped.control': {
    severity: 'serious',
    problem: 'A control is clipped',
    fix: 'Let its container grow, wrap or scroll.',
  },
  'overflow.width': overflow('too wide', 'Use max-width: 100% and no fixed width, or a wrapper with overflow-x: auto.'),
  'overflow.row': overflow('a row does not wrap', 'Use flex-wrap: wrap, fewer columns, or overflow-x: auto.'),
  'overflow.text': overflow('text does not wrap', 'Use overflow-wrap: anywhere, or overflow-x: auto.'),
  'overflow.position': overflow(
    'placed past the edge',
    'Reduce its offset, margin or padding, or give its parent overflow-x: clip.',
  ),
  'covered.text': { severity: 'serious', problem: 'Text is covered', fix: 'Move the cover, or make room for it.' },
  'clipped.text': {
    severity: 'moderate',
    problem: 'Text is clipped',
    fix: 'Let it wrap and its box grow, or show that it is cut with text-overflow: ellipsis.',
  },
};

export async function checkLayout(operation: PageOperation, scopes: Scope[], stopAt: number): Promise<Outcome> {
  const { results, unfinished } = await inEach(operation, scopes, stopAt, ({ world, id }) =>
    layout.call(world, 'check', id),
  );
  const findings = Object.entries(KINDS).map(([kind, finding]) => ({
    ...finding,
    places: results.flatMap(({ world, result }) =>
      result.faults.filter((fault) => fault.kind === kind).map((fault) => placeOf(operation, world, fault, result)),
    ),
  }));
  const page = results.find(({ world }) => !world.frame.parent);
  const isWholePage = page && scopes[0]?.id === undefined;
  const isCut = results.some(({ result }) => result.isCut);
  return {
    isPartial: unfinished > 0 || isCut,
    findings: [
      ...(isWholePage ? await viewportFindings(operation, page.world, page.result) : []),
      ...findings.filter(({ places }) => places.length),
    ],
    notes: [
      ...unfinishedNotes('layout', unfinished, scopes),
      ...(isCut ? ['The layout check stopped before the end of the page. Pass a selector to check a later part.'] : []),
      ...(page?.result.hasModal ? ['A modal is open, so what lies behind it is not fully checked.'] : []),
    ],
  };
}

function placeOf(
  operation: PageOperation,
  world: World,
  { kind, subject, by, byPx = 0 }: inPage.LayoutFault,
  { layoutWidth }: inPage.LayoutResult,
): string {
  const [label, other] = [subject, by].map((each) => each && labelOf(operation, { world, ...each }));
  if (kind.startsWith('overflow'))
    return `${label}: ${byPx} px past the ${layoutWidth} px ${world.frame.parent ? 'frame' : 'viewport'}`;
  if (kind.startsWith('covered')) return `${label}: under ${other}`;
  return `${label}: ${byPx} px cut off${other ? ` by ${other}` : ''}`;
}

async function viewportFindings(operation: PageOperation, world: World, { layoutWidth }: inPage.LayoutResult) {
  const { hasTouch, current } = operation.tab.emulation;
  if (!hasTouch || layoutWidth <= current.width + 1) return [];
  const root = await operation.awaitReply(world.call('find', ':root'));
  const finding: Finding = {
    severity: 'serious',
    problem: `The page is laid out ${layoutWidth} px wide, and shrunk to the ${current.width} px screen`,
    fix: 'Add <meta name="viewport" content="width=device-width, initial-scale=1">.',
    places: root && root !== 'invalid' ? [labelOf(operation, { world, ...root })] : [],
  };
  return [finding];
}
