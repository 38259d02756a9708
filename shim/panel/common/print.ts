import type { TabState } from '../../../protocol/panel-state.ts';
import { saveFile } from './save-file.ts';
import type { Shell } from './shell.ts';

const MAX_NAME_CHARS = 120;

const printing = new WeakSet<Shell>();

export const isPrinting = (shell: Shell): boolean => printing.has(shell);

/** Saves the tab as a PDF on the person's machine, and returns whether it could. */
export async function print(shell: Shell, tab: TabState, frame = ''): Promise<boolean> {
  if (printing.has(shell)) return false;
  printing.add(shell);
  void shell.redraw();
  const name = `${tab.title.replace(/\.pdf$/i, '').slice(0, MAX_NAME_CHARS) || 'page'}.pdf`;
  const isSaved = await saveFile(shell, `print/${tab.id}/${frame}`, name);
  printing.delete(shell);
  void shell.redraw();
  return isSaved;
}
