// Chromium acknowledges input that it has dropped, as it does while a prompt of its own is open.
import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { PageOperation } from './operation.ts';

const FRAME_TIMEOUT_MS = 300;

const LOST =
  "The input did not reach the page, so nothing was done. A prompt of the browser's own may be blocking this tab. " +
  'Use browser_reload, or open the page with browser_new_tab.';

/** Settles as the tool does, unless it sent input that no document received. An action with an effect is not checked. */
export async function failIfInputLost(operation: PageOperation, running: Promise<ToolOutput>): Promise<ToolOutput> {
  const { navigations } = operation.tab.frames.main;
  const check = async () => {
    if (operation.tab.frames.main.navigations === navigations && (await isInputLost(operation)))
      throw new PortholeError('ELEMENT_NOT_ACTIONABLE', LOST);
  };
  const output = await running.catch(async (error: unknown) => {
    if (error instanceof PortholeError && error.code === 'ELEMENT_NOT_ACTIONABLE') await check();
    throw error;
  });
  const { effect } = output;
  const isUnconfirmed = effect && 'press' in effect.action && effect.action.press === 'unconfirmed';
  if (isUnconfirmed || !(effect?.diff?.lines.length || effect?.observations.length)) await check();
  return output;
}

async function isInputLost({ tab, firstInputAt }: PageOperation): Promise<boolean> {
  if (firstInputAt === undefined || tab.browser.isOwnBrowser) return false;
  const frames = tab.frames.main.family();
  if (frames.some(({ pending, committedAt }) => pending ?? committedAt > firstInputAt)) return false;
  const answers = frames.map((frame) =>
    frame.ifResponsive(
      (world) => world.call('mayHaveHadInput', performance.now() - firstInputAt + FRAME_TIMEOUT_MS),
      FRAME_TIMEOUT_MS,
    ),
  );
  return (await Promise.all(answers)).every((answer) => answer === false);
}
