import { PortholeError } from '../../../../protocol/errors.ts';
import { text, type Block } from '../../../../protocol/result.ts';
import { CHECKS, type Check } from '../../../../protocol/tools/audit-tools.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { labelOf, matchNote, NotActionable, reading } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { checkAccessibility } from './accessibility.ts';
import { documentsIn } from './documents.ts';
import type { Outcome } from './finding.ts';
import { checkLayout } from './layout.ts';
import { checkPerformance } from './performance.ts';
import { formatAudit } from './report.ts';

/** What is unfinished by then is reported as such, before the call's own deadline loses all of the audit. */
const MAX_AUDIT_MS = 27_000;

export function audit(operation: PageOperation, { checks, selector, offset }: PageArgs<'audit'>): Promise<Block[]> {
  const { tab } = operation;
  const asked = new Set(checks?.length ? checks : CHECKS);
  const stopAt = performance.now() + MAX_AUDIT_MS;
  const { main } = tab.frames;
  if (tab.pdfs.in(main) || main.unreachableUrl)
    throw new PortholeError(
      'INVALID_ARGUMENT',
      `The tab shows ${main.unreachableUrl ? "the browser's error page" : 'a PDF'}, which cannot be audited. Navigate to a web page first.`,
    );
  return reading(operation, selector, async (world, element) => {
    if (element && !element.visible)
      throw new NotActionable(
        `${labelOf(operation, element)} is not visible. Make it show first, or leave selector out.`,
      );
    const { viewport } = await operation.awaitReply((await operation.world()).call('pageMetrics'));
    const { width, height } = tab.browser.isOwnBrowser ? viewport : tab.emulation.current;
    const outcomes = new Map<Check, Outcome>();
    // Performance is read first, since the other checks keep the page's thread busy.
    if (asked.has('performance')) outcomes.set('performance', await checkPerformance(operation));
    const { scopes, notes } =
      asked.size > outcomes.size ? await documentsIn(operation, { world, id: element?.id }) : { scopes: [], notes: [] };
    if (asked.has('layout')) outcomes.set('layout', await checkLayout(operation, scopes, stopAt));
    if (asked.has('accessibility')) outcomes.set('accessibility', await checkAccessibility(operation, scopes, stopAt));

    const report = {
      isPartial: notes.length > 0 || [...outcomes.values()].some(({ isPartial }) => isPartial),
      checks: [...outcomes].map(([check, { findings }]) => ({ check, findings })),
      subject: `${element ? `in ${labelOf(operation, element)} ` : ''}at ${width}x${height}`,
      notes: [
        ...(element ? matchNote(element) : []),
        ...(element && asked.has('performance') ? ['Performance is that of the whole page.'] : []),
        ...[...outcomes.values()].flatMap((outcome) => outcome.notes),
        ...notes,
      ],
    };
    return [text(formatAudit(report, offset))];
  });
}
