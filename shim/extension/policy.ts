// The allow-list of CDP commands and events. The extension enforces it whatever the host asks, so the profile stays in
// the browser.

/** Each of these acts on the one tab that it is sent to. None reads cookies or storage, or names another target. */
const COMMANDS: Record<string, string> = {
  CSS: 'disable enable getMatchedStylesForNode',
  DOM: 'describeNode disable getDocument getFrameOwner requestNode resolveNode setFileInputFiles',
  DOMDebugger: 'getEventListeners',
  Emulation: 'setFocusEmulationEnabled',
  Input: 'dispatchDragEvent dispatchKeyEvent dispatchMouseEvent insertText setInterceptDrags',
  Log: 'enable',
  Network: 'enable getResponseBody streamResourceContent',
  Page: `captureScreenshot createIsolatedWorld enable getFrameTree getLayoutMetrics getNavigationHistory
    handleJavaScriptDialog navigate navigateToHistoryEntry reload setInterceptFileChooserDialog
    setLifecycleEventsEnabled stopLoading`,
  Runtime: `addBinding callFunctionOn enable evaluate releaseObject releaseObjectGroup runIfWaitingForDebugger
    terminateExecution`,
  Target: 'setAutoAttach',
};

const ALLOWED = new Set(
  Object.entries(COMMANDS).flatMap(([domain, names]) => names.split(/\s+/).map((name) => `${domain}.${name}`)),
);

const EVENTS = /^(CSS|DOM|Input|Inspector|Log|Network|Page|Runtime)\.|^Target\.(attachedTo|detachedFrom)Target$/;

/** Headers that carry a sign-in, and the fields in which the protocol repeats them or lists cookies. */
const SECRET = /cookie|authorization|headersText$/i;

/** False for the browser's own pages, extension pages and files. */
export const isWebAddress = (url: unknown): url is string =>
  typeof url === 'string' && (/^https?:\/\//i.test(url) || url === 'about:blank');

/** Returns why a command may not be sent to an attached tab, or undefined if it may. */
export function refusalOf(method: string, params: Record<string, unknown> = {}): string | undefined {
  if (!ALLOWED.has(method)) return `The extension does not allow ${method}`;
  if (method === 'Page.navigate' && !isWebAddress(params.url)) return 'The extension opens only web addresses';
  if (Array.isArray(params.commands) && params.commands.includes('paste')) return 'The extension does not paste';
  return undefined;
}

/** Returns an event's parameters without credentials, or undefined if the host may not see the event. */
export function forHost(method: string, params: object = {}): unknown {
  if (!EVENTS.test(method)) return undefined;
  return method.startsWith('Network.') ? withoutSecrets(params) : params;
}

function withoutSecrets(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (typeof value !== 'object' || !value) return value;
  const kept = Object.entries(value).filter(([name]) => !SECRET.test(name));
  return Object.fromEntries(kept.map(([name, inner]) => [name, withoutSecrets(inner)]));
}
