import type { PageOperation } from '../tab/operation.ts';

const FRAME_TIMEOUT_MS = 500;

/** Hides the text caret during `work`. The caret blinks, so two pictures of the same page would differ by it. */
export async function withoutCaret<Value>(operation: PageOperation, work: () => Promise<Value>): Promise<Value> {
  const frames = operation.tab.frames.main.family();
  const setHidden = (isHidden: boolean) =>
    Promise.all(
      frames.map((frame) => frame.ifResponsive((world) => world.call('setCaretHidden', isHidden), FRAME_TIMEOUT_MS)),
    );
  const hiding = setHidden(true);
  try {
    await operation.wait(hiding);
    return await work();
  } finally {
    void hiding.then(() => setHidden(false));
  }
}
