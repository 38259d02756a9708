// Runs in DevTools' frame, before DevTools does.
import { DEVTOOLS_CLOSE } from '../../../protocol/devtools.ts';

const SPLIT = 'elements-panel-split-view-state';
const USUAL_SIDEBAR_PIXELS = 325;

export function setUp(): void {
  addEventListener('keydown', closeOnF12, true);
  provideStorage();
  keepTreeInView();
}

/** A browser that blocks third-party cookies denies this frame `localStorage`, without which DevTools does not start. */
function provideStorage(): void {
  try {
    localStorage.getItem(SPLIT);
  } catch {
    // DevTools reads its settings with `for...in`, so the methods must not be enumerable.
    const items: Record<string, string> = {};
    Object.defineProperties(items, {
      getItem: { value: (name: string) => items[name] ?? null },
      setItem: { value: (name: string, value: string) => void (items[name] = value) },
      removeItem: { value: (name: string) => Reflect.deleteProperty(items, name) },
      clear: { value: () => Object.keys(items).forEach((name) => Reflect.deleteProperty(items, name)) },
    });
    Object.defineProperty(window, 'localStorage', { value: items });
  }
}

function closeOnF12(event: KeyboardEvent): void {
  if (event.key !== 'F12') return;
  event.preventDefault();
  if (!event.repeat) parent.postMessage(DEVTOOLS_CLOSE, '*');
}

/** Below 680 px, DevTools puts 325 px of Styles under the DOM tree, which leaves the tree no room in a short pane. */
function keepTreeInView(): void {
  if (!localStorage.getItem('sidebar-position')) localStorage.setItem('sidebar-position', '"right"');
  const split = JSON.parse(localStorage.getItem(SPLIT) ?? '{}') as { vertical?: { size?: number } };
  const widest = Math.round((innerWidth || 2 * USUAL_SIDEBAR_PIXELS) * 0.45);
  const size = Math.min(split.vertical?.size || USUAL_SIDEBAR_PIXELS, widest);
  localStorage.setItem(SPLIT, JSON.stringify({ ...split, vertical: { ...split.vertical, size } }));
}
