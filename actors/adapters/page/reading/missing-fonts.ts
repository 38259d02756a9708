import { ownCommand } from '../../../../protocol/config/own-command.ts';
import type { World } from '../frames/world.ts';
import type { PageOperation } from '../tab/operation.ts';

/** Says so if a screenshot of this document shows text as empty boxes, because the browser has no font for it. */
export async function missingFontNotes(operation: PageOperation, world: World): Promise<string[]> {
  const { fonts } = operation.tab.browser.traits;
  const lacking = fonts ? await operation.wait(fonts.missingScripts()) : [];
  const shown = lacking.length ? await operation.awaitReply(world.call('scriptsDrawnAsBoxes', lacking)) : [];
  if (!fonts || !shown.length) return [];
  const fix = `For the next browser to have one, run: ${ownCommand(fonts.installArguments)}`;
  return [`The browser has no font for ${shown.join(', ')}, so that text is drawn as empty boxes. ${fix}`];
}
