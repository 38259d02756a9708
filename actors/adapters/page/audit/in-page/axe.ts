// Runs axe-core on one document. The host visits each frame itself, since axe would reach them with `postMessage`.
import type Axe from 'axe-core';
import { adoptClosedRoots, named, scopeOf } from '../../in-page/on-demand.ts';
import type { Named } from '../../in-page/page-metrics.ts';
import { descendantsOf, shadowOf } from '../../in-page/tree.ts';
import { postTimeout, type Loader } from './timers.ts';

export { connect } from '../../in-page/on-demand.ts';

const MAX_ELEMENTS_PER_RULE = 200;

/** axe blocks the page while it runs, and cannot be stopped. */
const MAX_ELEMENTS = 12_000;
const MAX_ELEMENTS_FOR_COSTLY_RULES = 4_000;
const COSTLY_RULES = ['color-contrast', 'link-in-text-block', 'target-size'];

/** These hold for a page as a whole, and not for each of its frames. */
const PAGE_RULES = `bypass document-title html-has-lang landmark-one-main meta-viewport meta-viewport-large
  page-has-heading-one region`.split(/\s+/);

export interface Violation {
  rule: string;
  impact: NonNullable<Axe.ImpactValue>;
  help: string;
  description: string;
  isBestPractice: boolean;
  total: number;
  elements: (Named & { message: string })[];
}

export interface AxeResult {
  violations: Violation[];
  /** The rules that axe could not decide for some element. */
  undecided: string[];
  /** Set if the scope has too many elements for some rules, or for all. */
  skipped?: { elements: number; rules: string[] | 'all' };
}

let axe: typeof Axe;
let lastRun: Promise<unknown> = Promise.resolve();

export function useLibrary(load: Loader<typeof Axe>): void {
  axe = load(postTimeout);
  // By default axe answers `message` events, so the page could detect it and start runs.
  axe.frameMessenger({ open: () => undefined, post: () => false });
}

/** axe allows one run at a time, and that of a cancelled call may still be going. */
export function run(scopeId: number | undefined, options: { hasTouch: boolean }): Promise<AxeResult> {
  const start = () => runNow(scopeId, options.hasTouch);
  const result = lastRun.then(start, start);
  lastRun = result;
  return result;
}

async function runNow(scopeId: number | undefined, hasTouch: boolean): Promise<AxeResult> {
  // A property that is set in this world is invisible to the page.
  for (const host of adoptClosedRoots())
    Object.defineProperty(host, 'shadowRoot', { value: shadowOf(host), configurable: true });
  const scope = scopeOf(scopeId);
  const elements = descendantsOf(scope).length;
  if (elements > MAX_ELEMENTS) return { violations: [], undecided: [], skipped: { elements, rules: 'all' } };
  const costly = elements > MAX_ELEMENTS_FOR_COSTLY_RULES ? COSTLY_RULES : [];
  const disabled = ['frame-tested', ...costly, ...(window === top ? [] : PAGE_RULES)];
  const { violations, incomplete } = await axe.run(scopeId === undefined ? document : scope, {
    iframes: false,
    // Preloading would request the page's style sheets and media again.
    preload: false,
    elementRef: true,
    selectors: false,
    resultTypes: ['violations'],
    rules: {
      'target-size': { enabled: hasTouch },
      ...Object.fromEntries(disabled.map((rule) => [rule, { enabled: false }])),
    },
  });
  return {
    violations: violations.map(violationOf),
    undecided: incomplete.map(({ id }) => id),
    skipped: costly.length ? { elements, rules: costly } : undefined,
  };
}

const violationOf = ({ id, impact, help, description, tags, nodes }: Axe.Result): Violation => ({
  rule: id,
  impact: impact ?? 'minor',
  help,
  description,
  isBestPractice: tags.includes('best-practice'),
  total: nodes.length,
  elements: nodes.slice(0, MAX_ELEMENTS_PER_RULE).flatMap(({ element, all, none, any }) => {
    const subject = named(element);
    return subject ? { ...subject, message: [...all, ...none, ...any][0]?.message ?? '' } : [];
  }),
});
