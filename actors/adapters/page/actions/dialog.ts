import { PortholeError } from '../../../../protocol/errors.ts';
import type { ToolOutput } from '../../../../protocol/result.ts';
import type { PageArgs } from '../../../../protocol/tools/page-tools.ts';
import { reportEffect } from '../effects/report.ts';
import { Watch } from '../effects/watch.ts';
import type { PageOperation } from '../tab/operation.ts';

/** Answers the open dialog, and reports the rest of the effect of the action that it interrupted. */
export async function answerDialog(
  operation: PageOperation,
  { accept, text }: PageArgs<'dialog'>,
): Promise<ToolOutput> {
  const { tab } = operation;
  const dialog = tab.dialogs.open;
  if (!dialog)
    throw new PortholeError(
      'INVALID_ARGUMENT',
      'No dialog is open. For one that the page draws itself, use browser_click.',
    );
  const watch = tab.watch instanceof Watch ? tab.watch : new Watch(tab);
  const value =
    text === undefined
      ? undefined
      : operation.replay.entered(text, { secret: /pass(word|code|phrase)/i.test(dialog.message), head: '' });
  operation.replay.inputs = [{ kind: 'answer', isAccepted: accept, value, message: dialog.message }];
  operation.action = { verb: 'answerDialog', type: dialog.type, accepted: accept };
  await operation.awaitReply(
    tab.session.send('Page.handleJavaScriptDialog', { accept, promptText: text ?? dialog.defaultPrompt }),
  );
  await operation.until(() => tab.dialogs.open !== dialog);
  return reportEffect(operation, watch);
}
