// The functions that an exported file ends with, each only if its test calls it.

export const HELPERS = {
  responseTo: {
    types: ['Page'],
    source: `function responseTo(page: Page, method: string, path: string | RegExp) {
  return page.waitForResponse((response) => isRequest(response.request(), method, path));
}`,
  },
  requestTo: {
    types: ['Page'],
    source: `function requestTo(page: Page, method: string, path: string | RegExp) {
  return page.waitForRequest((request) => isRequest(request, method, path));
}`,
  },
  isRequest: {
    types: ['Request'],
    source: `function isRequest(request: Request, method: string, path: string | RegExp) {
  const { pathname } = new URL(request.url());
  return request.method() === method && (typeof path === 'string' ? pathname === path : path.test(pathname));
}`,
  },
  answerDialogs: {
    types: ['Page'],
    source: `/** Accepts (with a text, or true) or dismisses each of the next dialogs, and resolves with their messages. */
function answerDialogs(page: Page, ...answers: (string | boolean)[]) {
  const messages: string[] = [];
  return new Promise<string[]>((resolve) => {
    page.on('dialog', async function answer(dialog) {
      const given = answers[messages.push(dialog.message()) - 1];
      const isLast = messages.length === answers.length;
      if (isLast) page.off('dialog', answer);
      await (given === false ? dialog.dismiss() : dialog.accept(given === true ? dialog.defaultValue() : given));
      if (isLast) resolve(messages);
    });
  });
}`,
  },
  paste: {
    types: ['Locator'],
    source: `/** A code editor indents and pairs what is typed, but takes a paste as it is. */
async function paste(editor: Locator, text: string) {
  await editor.focus();
  const isTaken = await editor.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    return !element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, text);
  if (!isTaken) await editor.page().keyboard.insertText(text);
}`,
  },
};

export type HelperName = keyof typeof HELPERS;
