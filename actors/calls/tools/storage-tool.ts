import { resolveAddress } from '../../../protocol/address.ts';
import { blockedByPolicy, invalidArgument } from '../../../protocol/errors.ts';
import { count, quote } from '../../../protocol/quote.ts';
import { maskHeader } from '../../../protocol/redaction/http.ts';
import { Redactor } from '../../../protocol/redaction/redactor.ts';
import { MASKED } from '../../../protocol/redaction/spans.ts';
import { text, type ToolOutput } from '../../../protocol/result.ts';
import type { Cookie, StorageKind } from '../../../protocol/storage-state.ts';
import type { WorkspaceArgs } from '../../../protocol/tools/workspace-tools.ts';
import type { Page, StorageEdit, UserStorage } from '../../adapters/page/driver.ts';
import { formatUser, outputOfAction } from '../../adapters/page/text/action-text.ts';
import { browserRestarted } from '../../adapters/source/losses.ts';
import { personHasControl } from '../../tab/refusals.ts';
import type { Call } from '../context/call.ts';
import { useBrowser } from '../context/use-browser.ts';
import { currentTabOf } from '../context/use-tab.ts';
import { FORGOTTEN_ORIGINS, load, readState, requireExportable, requirePath, save } from './storage-file.ts';
import { pageSize } from '../../../protocol/paging.ts';
import { formatStorage, maskItem, type StorageArea } from './storage-text.ts';
import { userNamed } from './tab-tools.ts';

type Args = WorkspaceArgs<'storage'>;

/** What a call is about. `tab` is the current tab, if that is the user's and shows a web page. */
interface Scope {
  storage: UserStorage;
  url: URL | undefined;
  tab: { id: string; url: URL } | undefined;
}

const ARGUMENTS: Record<Args['action'], (keyof Args)[]> = {
  list: ['kind', 'name', 'url'],
  clear: ['kind', 'name', 'url'],
  set: ['kind', 'name', 'value', 'url', 'httpOnly', 'path'],
  save: ['path', 'overwrite'],
  load: ['path'],
};

const isWeb = (url: URL | null): url is URL => url?.protocol === 'http:' || url?.protocol === 'https:';

function checkArguments({ action, user: _, ...rest }: Args): void {
  const known: string[] = ARGUMENTS[action];
  const stray = Object.entries(rest).find(([name, value]) => value && !known.includes(name));
  if (stray) throw invalidArgument(`${action} takes no ${stray[0]}. Call it again with: user, ${known.join(', ')}.`);
}

function urlOf(typed: string | undefined, { settings }: Call): URL | undefined {
  if (typed === undefined) return undefined;
  const url = resolveAddress(typed, settings.searchUrl);
  const isSearch = !typed.toLowerCase().includes(url.hostname) && url.search !== '';
  if (isWeb(url) && !isSearch) return url;
  throw invalidArgument(`${quote(typed, 200)} is not a web address. Give one such as http://localhost:3000.`);
}

export async function storage(args: Args, call: Call): Promise<ToolOutput> {
  const { workspace, session, deadline } = call;
  const { action } = args;
  checkArguments(args);
  const url = urlOf(args.url, call);
  if (action === 'save') requireExportable(call);
  const path = action === 'save' || action === 'load' ? requirePath(args.path) : '';
  const state = action === 'load' ? await readState(path, call) : undefined;
  if (action === 'save' && !workspace.model.browser) {
    // A fresh browser's empty state would replace a good file.
    const lost = workspace.model.sessions[session]?.pageLost;
    throw lost
      ? browserRestarted(lost)
      : invalidArgument('No browser is running, so there is nothing to save. Sign in first.');
  }
  const addsData = action === 'set' || action === 'load';

  return useBrowser(call, { anyBrowser: addsData }, async ({ pages, browser }) => {
    if (workspace.control.state.matches('persons')) throw personHasControl();
    const page = browser.tabs.get(currentTabOf(call) ?? '');
    const user = args.user === undefined ? page?.user : userNamed(args.user);
    const storage = await pages.storageOf?.(user, { mayCreate: addsData, deadline });
    if (!storage) throw blockedByPolicy('This browser has no storage to work on. Go on without it.');
    if (state) return load(storage, path, state);
    if (action === 'save') return save(storage, path, args.overwrite, call);

    const scope = { storage, url, tab: page?.user === user ? await webTabOf(page) : undefined };
    if (action === 'set') return set(args, scope);
    if (action === 'clear') return clear(args, scope, workspace.model.keepsProfile);
    const { cookies, areas, notes } = await visit(args, scope);
    const redactor = new Redactor(browser.secrets.values);
    const heading = `Stored for ${formatUser(user)}${url ? `, at ${url.origin}` : ''}:`;
    const after = notes.map(text);
    const size = pageSize(call.settings.maxResultBytes, after);
    return {
      content: [...formatStorage(heading, cookies, areas, (value) => redactor.content(value), size), ...after],
    };
  });
}

async function webTabOf(page: Page | undefined): Promise<Scope['tab']> {
  const url = URL.parse((await page?.describe())?.url ?? '');
  return page && isWeb(url) ? { id: page.id, url } : undefined;
}

function requireTabAt({ tab, url }: Scope): NonNullable<Scope['tab']> {
  if (tab && (url ?? tab.url).origin === tab.url.origin) return tab;
  throw invalidArgument(
    "sessionStorage belongs to a tab, and the current one is not this user's at that origin. Open the page first.",
  );
}

const isSentTo = ({ hostname }: URL, { domain }: Cookie) =>
  domain.startsWith('.') ? `.${hostname}`.endsWith(domain) : domain === hostname;

/** Returns what `kind`, `name` and `url` select. With `removes`, it is deleted too. */
async function visit({ kind, name }: Args, scope: Scope, { removes = false } = {}) {
  const { storage, url, tab } = scope;
  const wants = (each: StorageKind) => (kind ?? each) === each;
  const isNamed = (each: string) => (name ?? each) === each;
  const editAt = (origin: string): StorageEdit => ({ origin, remove: removes ? isNamed : undefined });

  const areas: StorageArea[] = [];
  if (kind === 'session' || (!kind && tab && (url ?? tab.url).origin === tab.url.origin)) {
    const { id, url: shown } = requireTabAt(scope);
    const items = await storage.editSession(id, editAt(shown.origin));
    areas.push({ title: `sessionStorage of ${shown.origin} in tab ${id}`, items });
  }
  const origins = !wants('local') ? [] : url ? [url.origin] : storage.user.origins;
  const local = await storage.editLocal(origins.map(editAt));
  areas.unshift(...origins.map((origin, index) => ({ title: `localStorage of ${origin}`, items: local[index] ?? [] })));
  const all = wants('cookie') ? await storage.cookies() : [];
  const cookies = all.filter((cookie) => isNamed(cookie.name) && (!url || isSentTo(url, cookie)));
  if (removes) await storage.deleteCookies(cookies);
  return {
    cookies,
    areas: areas.map(({ title, items }) => ({ title, items: items.filter((item) => isNamed(item.name)) })),
    notes: wants('local') && !url && storage.user.hasForgottenOrigins ? [FORGOTTEN_ORIGINS] : [],
  };
}

async function clear(args: Args, scope: Scope, keepsProfile: boolean): Promise<ToolOutput> {
  const { kind, name } = args;
  const user = scope.storage.user.name;
  if (keepsProfile && user === undefined && !scope.url && kind !== 'session')
    throw blockedByPolicy(
      "This workspace keeps the person's sign-ins to every site. Give the url of the one to clear.",
    );
  const { cookies, areas, notes } = await visit(args, scope, { removes: true });
  const removed = `Removed ${count(cookies.length, 'cookie')} and ${count(areas.flatMap(({ items }) => items).length, 'item')}.`;
  return outputOfAction({ verb: 'clearStorage', kind, name, url: scope.url?.origin, user }, [removed, ...notes]);
}

async function set({ kind = 'cookie', name, value, httpOnly, path }: Args, scope: Scope): Promise<ToolOutput> {
  const { storage } = scope;
  const url = scope.url ?? scope.tab?.url;
  if (name === undefined || value === undefined) throw invalidArgument('set needs a name and a value. Give both.');
  if (!url) throw invalidArgument('This user has no current page to take the site from. Give a url.');
  if (kind !== 'cookie' && (httpOnly || path))
    throw invalidArgument('Only a cookie has httpOnly or a path. Leave it out.');
  if (path?.startsWith('/') === false)
    throw invalidArgument("For set, path is the cookie's own. Start it with a slash.");

  const edit = { origin: url.origin, set: [{ name, value }] };
  if (kind === 'session') await storage.editSession(requireTabAt(scope).id, edit);
  else if (kind === 'local') await storage.editLocal([edit]);
  else {
    const secure = url.protocol === 'https:' || /^__(Secure|Host)-/i.test(name);
    const cookie = { name, value, domain: url.hostname, path: path ?? '/', expires: -1, secure };
    const refused = await storage.setCookies([{ ...cookie, httpOnly: httpOnly ?? false, sameSite: 'Lax' }]);
    if (refused.length)
      throw invalidArgument(`The browser did not store the cookie ${quote(name, 100)}. Check its name and url.`);
  }
  const isCredential = kind === 'cookie' && (httpOnly || maskHeader(name, value) === MASKED);
  const shown = isCredential ? MASKED : maskItem({ name, value });
  return outputOfAction({
    verb: 'setStorage',
    kind,
    name,
    value: shown,
    url: url.origin,
    httpOnly,
    user: storage.user.name,
  });
}
