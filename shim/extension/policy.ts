// What the extension lets through. It holds whatever the host asks, so the profile stays in the browser.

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
  Runtime: 'callFunctionOn enable evaluate releaseObject releaseObjectGroup runIfWaitingForDebugger terminateExecution',
  Target: 'setAutoAttach',
};

const ALLOWED = new Set(
  Object.entries(COMMANDS).flatMap(([domain, names]) => names.split(/\s+/).map((name) => `${domain}.${name}`)),
);

const EVENTS = /^(CSS|DOM|Input|Inspector|Log|Network|Page|Runtime)\.|^Target\.(attachedTo|detachedFrom)Target$/;

/** Headers that carry a sign-in, and the fields in which the protocol repeats them or lists cookies. */
const SECRET = /cookie|authorization|headersText$/i;

/** Not the browser's own pages, another extension's, or a file. */
export const isWebAddress = (url: unknown): url is string =>
  typeof url === 'string' && (/^https?:\/\//i.test(url) || url === 'about:blank');

/** Why this command may not be sent to a lent tab, if it may not. */
export function refusalOf(method: string, params: Record<string, unknown> = {}): string | undefined {
  if (!ALLOWED.has(method)) return `The extension does not allow ${method}`;
  if (method === 'Page.navigate' && !isWebAddress(params.url)) return 'The extension opens only web addresses';
  if (Array.isArray(params.commands) && params.commands.includes('paste')) return 'The extension does not paste';
  return undefined;
}

/** An event as the host may see it, or nothing if it may not. */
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
