import { vi } from 'vitest';

const KEY_CODES = { Enter: 13, Tab: 9, Escape: 27, ArrowUp: 38, ArrowDown: 40 };

/** The person at a tab's live view, without a panel. Input is sent at once, and `done` waits for the page to handle it. */
export async function personAt(browser, { page }) {
  const live = (await browser.pages.live()).page(page);
  const copied = [];
  const notices = [];
  const send = (input) =>
    live.input(input, { hover() {}, copied: (text) => copied.push(text), notice: (text) => notices.push(text) });
  const key = (action, name, more = {}) => {
    const text =
      action === 'up' || more.command ? undefined : name === 'Enter' ? '\r' : name.length === 1 ? name : undefined;
    const keyCode = KEY_CODES[name] ?? 0;
    send({
      type: 'key',
      action,
      key: name,
      code: '',
      keyCode,
      location: 0,
      repeat: false,
      modifiers: 0,
      text,
      ...more,
    });
  };
  const press = (name, more) => ['down', 'up'].forEach((action) => key(action, name, more));
  const { tab } = page;
  return {
    live,
    copied,
    notices,
    send,
    key,
    press,
    type: (text) => [...text].forEach((character) => press(character)),
    click(x, y) {
      for (const action of ['down', 'up'])
        send({
          type: 'mouse',
          action,
          x,
          y,
          button: 'left',
          buttons: Number(action === 'down'),
          clicks: 1,
          modifiers: 0,
        });
    },
    done: () => vi.waitUntil(() => tab.privacy.inputsInFlight === 0, { timeout: 20_000, interval: 5 }),
    answer: (accept, more = {}, files = []) =>
      live.answer({ question: live.state.question.id, accept, ...more }, files),
    /** Waits for a question of this kind. */
    asked: (kind) =>
      vi.waitUntil(() => live.state.question?.kind === kind && live.state.question, { timeout: 20_000, interval: 5 }),
    /** Reads the page as its own script would, which does not count as an agent's script. */
    sees: async (expression) =>
      (await tab.session.send('Runtime.evaluate', { expression, returnByValue: true })).result.value,
  };
}
