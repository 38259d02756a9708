import { PortholeError } from '../../../../protocol/errors.ts';
import type { Block } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { PageOperation } from '../tab/operation.ts';

/** Reports the rest of the effect of the action that the dialog cut short. */
export async function answerDialog(call: PageOperation, { accept, text }: PageArgs<'dialog'>): Promise<Block[]> {
  const { tab } = call;
  const dialog = tab.dialogs.open;
  if (!dialog)
    throw new PortholeError(
      'INVALID_ARGUMENT',
      'No dialog is open. For one that the page draws itself, use browser_click.',
    );
  const watch = tab.watch ?? new Watch(tab);
  call.done = `${accept ? 'Accepted' : 'Dismissed'} the ${dialog.type} dialog`;
  await call.answer(
    tab.session.send('Page.handleJavaScriptDialog', { accept, promptText: text ?? dialog.defaultPrompt }),
  );
  await call.until(() => tab.dialogs.open !== dialog);
  return reportEffect(call, watch);
}
