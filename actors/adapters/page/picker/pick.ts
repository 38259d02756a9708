import { onAbort } from '../../../../protocol/abort.ts';
import { NO_FILES } from '../../../../protocol/agent-files.ts';
import type { Deadline } from '../../../../protocol/deadline.ts';
import { optional } from '../cdp/session.ts';
import type { Mark, MarkContext, PickContext } from '../driver.ts';
import { Gone, type PageElement } from '../frames/world.ts';
import { PageOperation } from '../tab/operation.ts';
import type { Tab } from '../tab/tab.ts';
import { pointing, type Pointing } from './pointing.ts';

const DESCRIBE_TIMEOUT_MS = 15_000;

function startPointing(tab: Tab, { signal }: Deadline, own: Pointing): void {
  pointing.set(tab, own);
  onAbort(signal, () => pointing.get(tab) === own && pointing.delete(tab));
}

async function describe(tab: Tab, element: PageElement, { deadline: parent, root }: PickContext, hasStyles: boolean) {
  const { describeElement } = await import('./description.ts');
  const deadline = parent.child();
  try {
    return await describeElement(new PageOperation(tab, deadline, NO_FILES, DESCRIBE_TIMEOUT_MS), element, {
      root,
      hasStyles,
    });
  } finally {
    deadline.abort(new Gone());
    deadline.dispose();
  }
}

/** Waits for the person to choose an element in the live view, and describes it. The caller then aborts the deadline. */
export async function pick(tab: Tab, context: PickContext): Promise<Mark> {
  let resolvePick: ((chosen: PageElement) => void) | undefined;
  startPointing(tab, context.deadline, { choose: (chosen) => resolvePick?.(chosen) });
  for (;;) {
    const chosen = await context.deadline.race(new Promise<PageElement>((resolve) => (resolvePick = resolve)));
    try {
      return await describe(tab, chosen, context, true);
    } catch (error) {
      // The element was removed just as it was picked, so the person picks again.
      if (!(error instanceof Gone)) throw error;
    }
  }
}

export function mark(tab: Tab, context: MarkContext): void {
  const { deadline, marked, onChosen } = context;
  const choose = (element: PageElement) =>
    onChosen(tab.browser.refs.show(element), () => optional(describe(tab, element, context, false)));
  startPointing(tab, deadline, { choose, marked });
}
