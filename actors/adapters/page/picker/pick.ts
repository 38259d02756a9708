import type { Block } from '../../../../protocol/result.ts';
import { PageOperation } from '../tab/operation.ts';
import { Gone, type PageElement } from '../frames/world.ts';
import { pointing } from './pointing.ts';

const DESCRIBE_TIMEOUT_MS = 15_000;

/** Waits for the person to choose an element in the live view, and describes it. */
export async function pick(call: PageOperation): Promise<Block[]> {
  const { tab, signal, files } = call;
  let handIn: ((chosen: PageElement) => void) | undefined;
  const choose = (chosen: PageElement) => handIn?.(chosen);
  pointing.set(tab, choose);
  try {
    for (;;) {
      const chosen = await call.wait(new Promise<PageElement>((resolve) => (handIn = resolve)));
      const { describePick } = await import('./description.ts');
      try {
        return await describePick(new PageOperation(tab, signal, files, DESCRIBE_TIMEOUT_MS), chosen);
      } catch (error) {
        // It went just as it was clicked, so the person gets another go.
        if (!(error instanceof Gone)) throw error;
      }
    }
  } finally {
    if (pointing.get(tab) === choose) pointing.delete(tab);
  }
}
