import type { AgentFiles } from '../../../../protocol/agent-files.ts';
import type { Deadline } from '../../../../protocol/deadline.ts';
import type { Tab } from '../tab/tab.ts';
import type { Block } from '../../../../protocol/result.ts';
import { PageOperation } from '../tab/operation.ts';
import { Gone, type PageElement } from '../frames/world.ts';
import { pointing } from './pointing.ts';

const DESCRIBE_TIMEOUT_MS = 15_000;

/** Waits for the person to choose an element in the live view, and describes it. */
export async function pick(tab: Tab, deadline: Deadline, files: AgentFiles): Promise<Block[]> {
  let resolvePick: ((chosen: PageElement) => void) | undefined;
  const choose = (chosen: PageElement) => resolvePick?.(chosen);
  pointing.set(tab, choose);
  try {
    for (;;) {
      const chosen = await deadline.race(new Promise<PageElement>((resolve) => (resolvePick = resolve)));
      const { describePick } = await import('./description.ts');
      try {
        return await describePick(new PageOperation(tab, deadline, files, DESCRIBE_TIMEOUT_MS), chosen);
      } catch (error) {
        // The element was removed just as it was picked, so the person picks again.
        if (!(error instanceof Gone)) throw error;
      }
    }
  } finally {
    if (pointing.get(tab) === choose) pointing.delete(tab);
  }
}
