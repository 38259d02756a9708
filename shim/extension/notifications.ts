// Tells the person that a question waits, since neither the badge nor the side panel need be on their screen.
import type { ShownQuestion } from '../../protocol/runs.ts';

/** The ids of the questions that wait, which are their notifications' ids too. */
let waiting = new Set<string>();

/** The side panel opens only within the click itself, so its window must be known before. */
let windowId: number | undefined;

/** Raises one notification for each new question, and clears those whose question has gone. */
export function notifyOf(questions: ShownQuestion[]): void {
  const added = questions.filter(({ id }) => !waiting.has(id));
  waiting = new Set(questions.map(({ id }) => id));
  void clearStale();
  // Making a notification takes a while, and clearing it has no effect until then.
  for (const question of added) void raise(question).then(clearStale);
}

/** Asks the browser which are shown, as a notification outlives the worker that raised it. */
async function clearStale(): Promise<void> {
  const shown = Object.keys(await chrome.notifications.getAll());
  await Promise.all(shown.filter((id) => !waiting.has(id)).map((id) => chrome.notifications.clear(id)));
}

async function raise({ id, kind, asker }: ShownQuestion): Promise<void> {
  const [windows, panels] = await Promise.all([
    chrome.windows.getAll({ windowTypes: ['normal'] }),
    chrome.runtime.getContexts({ contextTypes: ['SIDE_PANEL'] }),
  ]);
  const [tab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true, windowType: 'normal' });
  windowId = tab?.windowId ?? windows[0]?.id;
  const isInView = panels.length > 0 && windows.length === 1 && windows[0]?.focused;
  if (isInView || !waiting.has(id)) return;
  await chrome.notifications.create(id, {
    type: 'basic',
    iconUrl: 'icon-128.png',
    title: kind === 'permission' ? 'An agent asks for your permission' : 'A task has a question for you',
    // The question can quote the page, and a notification may show on a locked screen.
    message: `${asker} is waiting. Click to answer.`,
    requireInteraction: true,
  });
}

/** Call this synchronously, in the listener for a notification's click. Without that window, the page opens in a new one. */
export function showQuestions(): void {
  const inWindow = (id: number) =>
    Promise.all([chrome.sidePanel.open({ windowId: id }), chrome.windows.update(id, { focused: true })]);
  const alone = () => chrome.windows.create({ url: 'side-panel.html', type: 'popup', width: 420, height: 640 });
  void (windowId === undefined ? alone() : inWindow(windowId).catch(alone));
}
