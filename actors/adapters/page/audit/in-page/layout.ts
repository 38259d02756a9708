// The layout checks of one document. They only measure, so nothing is scrolled or changed.
import { openModal } from '../../in-page/modal.ts';
import { adoptClosedRoots, named, scopeOf } from '../../in-page/on-demand.ts';
import { rootScroller, type Named } from '../../in-page/page-metrics.ts';
import { isWithin, lineageOf } from '../../in-page/tree.ts';
import { clippingOf } from './clipping.ts';
import { contentOf, forgetContainers, type Item } from './content.ts';
import { coverFinder } from './covering.ts';
import { overflowsIn, type Overflow } from './overflow.ts';

export { connect } from '../../in-page/on-demand.ts';

const MAX_ELEMENTS = 20_000;
const MAX_CHECK_MS = 4_000;
const MAX_FAULTS = 200;

export interface LayoutFault {
  kind: `overflow.${Overflow['cause']}` | `${'clipped' | 'covered'}.${Item['kind']}`;
  subject: Named;
  /** What clips or covers the subject, unless that is the viewport or the subject itself. */
  by?: Named;
  byPx?: number;
}

export interface LayoutResult {
  faults: LayoutFault[];
  layoutWidth: number;
  hasModal: boolean;
  /** A bound ended the checks early. */
  isCut: boolean;
}

export function check(scopeId: number | undefined): LayoutResult {
  adoptClosedRoots();
  const stopAt = performance.now() + MAX_CHECK_MS;
  const scope = scopeOf(scopeId);
  const content = contentOf(scope, MAX_ELEMENTS);
  forgetContainers();
  const faults: LayoutFault[] = [];
  const reported = new Set<Element>();
  const add = (kind: LayoutFault['kind'], element: Element, by?: Element, byPx?: number) => {
    const subject = named(element);
    if (subject) faults.push({ kind, subject, by: by === element ? undefined : named(by), byPx });
    reported.add(element);
  };
  for (const { cause, element, byPx } of overflowsIn(content).slice(0, MAX_FAULTS))
    add(`overflow.${cause}`, element, undefined, byPx);
  reported.clear();

  const modal = openModal();
  const coverOf = coverFinder(scopeId === undefined ? content : contentOf(document.documentElement, MAX_ELEMENTS));
  const result = { faults, layoutWidth: rootScroller().clientWidth, hasModal: modal !== undefined };
  for (const item of content.items) {
    if (faults.length >= MAX_FAULTS || performance.now() > stopAt) return { ...result, isCut: true };
    const { element, kind } = item;
    if (reported.size && lineageOf(element).some((each) => reported.has(each))) continue;
    const clipping = clippingOf(item);
    const cover = clipping || (modal && !isWithin(element, modal)) ? undefined : coverOf(item);
    if (clipping) add(`clipped.${kind}`, element, clipping.by, clipping.byPx);
    if (cover) add(`covered.${kind}`, element, cover);
  }
  return { ...result, isCut: content.isCut };
}
