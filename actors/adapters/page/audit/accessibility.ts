import { quote } from '../../../../protocol/quote.ts';
import { OnDemand } from '../frames/on-demand.ts';
import { labelOf } from '../tab/locate.ts';
import type { PageOperation } from '../tab/operation.ts';
import { inEach, unfinishedNotes, type Scope } from './documents.ts';
import type { Finding, Outcome } from './finding.ts';
import type * as inPage from './in-page/axe.ts';
import script from './in-page/axe.ts?script';

const axe = new OnDemand<typeof inPage>(script, { file: 'axe-core/axe.min.js', global: 'window.axe' });

const MAX_MESSAGE_CHARS = 140;
const MAX_UNDECIDED = 4;

const NAME_IT = 'Give it visible text or an aria-label.';
const LABEL_IT = 'Add a <label for>, or an aria-label.';

/** For these common rules axe's own messages only list what is absent. Any other rule's fix is axe's description. */
const FIXES: Record<string, string> = {
  'aria-command-name': NAME_IT,
  'aria-dialog-name': 'Point aria-labelledby at its heading.',
  'aria-input-field-name': 'Add aria-labelledby or an aria-label.',
  'aria-toggle-field-name': 'Add aria-labelledby or an aria-label.',
  'button-name': NAME_IT,
  'document-title': 'Add a <title>.',
  'empty-heading': 'Give it text, or remove it.',
  'frame-title': 'Add a title attribute that says what it holds.',
  'heading-order': 'Use the level after that of the heading before.',
  'html-has-lang': 'Add lang to <html>, as in lang="en".',
  'image-alt': 'Add alt text, or alt="" if it is decoration.',
  'input-button-name': 'Give it a value or an aria-label.',
  label: LABEL_IT,
  'landmark-one-main': 'Wrap the main content in <main>.',
  'link-name': NAME_IT,
  'page-has-heading-one': 'Add an <h1>.',
  region: 'Move it into <main>, <nav>, <header> or <footer>.',
  'scrollable-region-focusable': 'Add tabindex="0".',
  'select-name': LABEL_IT,
};

const CONTRAST = /contrast of ([\d.]+) \(foreground color: (#\w+), background color: (#\w+).*ratio of ([\d.:]+)/;

export async function checkAccessibility(operation: PageOperation, scopes: Scope[], stopAt: number): Promise<Outcome> {
  const { emulation, browser } = operation.tab;
  const { results, unfinished } = await inEach(operation, scopes, stopAt, ({ world, id }) =>
    axe.call(world, 'run', id, { hasTouch: emulation.hasTouch }),
  );
  const byRule = new Map<string, Finding>();
  for (const { world, result } of results)
    for (const violation of result.violations) {
      const { rule, total, elements } = violation;
      const finding = byRule.get(rule) ?? findingOf(violation);
      byRule.set(rule, finding);
      finding.unlisted = (finding.unlisted ?? 0) + total - elements.length;
      for (const element of elements) {
        const detail = FIXES[rule] ? '' : detailOf(browser.maskSecrets(element.message));
        finding.places.push(labelOf(operation, { world, ...element }) + detail);
      }
    }
  const undecided = [...new Set(results.flatMap(({ result }) => result.undecided))];
  const listed = undecided.slice(0, MAX_UNDECIDED).join(', ') + (undecided.length > MAX_UNDECIDED ? ' and more' : '');
  return {
    findings: [...byRule.values()],
    isPartial: unfinished > 0 || results.some(({ result }) => result.skipped),
    notes: [
      ...unfinishedNotes('accessibility', unfinished, scopes),
      ...results.flatMap(({ result }) => (result.skipped ? skippedNote(result.skipped) : [])).slice(0, 1),
      ...(undecided.length ? [`axe could not decide ${listed} for some elements.`] : []),
    ],
  };
}

function findingOf({ rule, impact, help, description, isBestPractice }: inPage.Violation): Finding {
  const fix =
    rule === 'color-contrast' ? 'Change the text or background colour.' : `${description.replace(/\.$/, '')}.`;
  return {
    severity: impact,
    problem: `${help} (${rule}${isBestPractice ? ', best practice' : ''})`,
    fix: FIXES[rule] ?? fix,
    places: [],
  };
}

/** A message may quote the page's attributes. */
function detailOf(message: string): string {
  const [, ratio, colour, background, needed] = CONTRAST.exec(message) ?? [];
  if (ratio) return `: ${colour} on ${background} is ${ratio}:1, needs ${needed}`;
  return message && `: ${quote(message, MAX_MESSAGE_CHARS)}`;
}

function skippedNote({ elements, rules }: NonNullable<inPage.AxeResult['skipped']>): string {
  const what = rules === 'all' ? 'Accessibility was' : `The rules ${rules.join(', ')} were`;
  return `${what} not checked, as ${elements} elements are too many. Pass a selector to check a part.`;
}
