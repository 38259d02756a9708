// `browser_storage`'s `save` and `load`.
import { readWhole } from '../../../protocol/agent-files.ts';
import { blockedByPolicy, invalidArgument, PortholeError } from '../../../protocol/errors.ts';
import { count, quote } from '../../../protocol/quote.ts';
import type { ToolOutput } from '../../../protocol/result.ts';
import { MAX_STORAGE_ORIGINS, parseStorageState, type StorageState } from '../../../protocol/storage-state.ts';
import type { UserStorage } from '../../adapters/page/driver.ts';
import { formatUser, outputOfAction } from '../../adapters/page/text/action-text.ts';
import type { Call } from '../context/call.ts';
import { askPerson } from '../context/permissions.ts';
import { currentTabOf } from '../context/use-tab.ts';

const MAX_FILE_BYTES = 32 * 1024 ** 2;
const MAX_NAMED_COOKIES = 10;

export const FORGOTTEN_ORIGINS = `This covers the localStorage of the latest ${MAX_STORAGE_ORIGINS} origins only.`;

const summaryOf = ({ cookies, origins }: StorageState) =>
  `${count(cookies.length, 'cookie')}, and the localStorage of ${count(origins.length, 'origin')}`;

export function requireExportable({ workspace }: Call): void {
  if (workspace.model.keepsProfile)
    throw blockedByPolicy(
      "This workspace keeps the person's sign-ins (keepSignedIn), so none is saved to a file. Sign in with a test account in another --workspace, and save that.",
    );
}

async function requireConsent({ user }: UserStorage, path: string, call: Call): Promise<void> {
  if (!user.isUsedByPerson) return;
  const question = `May the agent save the cookies and localStorage of ${formatUser(user.name)} to ${quote(path, 200)}? You have used this browser, so the file would hold any sign-in of yours, for whoever reads it.`;
  const verdict = await askPerson(call, call.deadline, question, currentTabOf(call));
  if (verdict === 'deny')
    throw new PortholeError(
      'PERMISSION_DENIED',
      'The person does not want their sign-ins saved. Go on without the file.',
    );
  // "Always" covers the sign-ins so far, and no later one.
  if (verdict === 'always') user.isUsedByPerson = false;
}

export async function save(
  storage: UserStorage,
  path: string,
  overwrite: boolean | undefined,
  call: Call,
): Promise<ToolOutput> {
  const { user } = storage;
  const read = async (): Promise<StorageState> => {
    const { origins } = user;
    const items = await storage.editLocal(origins.map((origin) => ({ origin })));
    const all = origins.map((origin, index) => ({ origin, localStorage: items[index] ?? [] }));
    return { cookies: await storage.cookies(), origins: all.filter(({ localStorage }) => localStorage.length) };
  };
  // Reading comes first, so that a sign-in during it is asked about too.
  const state = await read();
  await requireConsent(storage, path, call);
  const bytes = Buffer.from(`${JSON.stringify(state, undefined, 2)}\n`);
  const written = await call.files.save(path, [bytes], { overwrite, isCredentials: true });
  return outputOfAction({ verb: 'saveStorage', path, user: user.name }, [
    `${written} has ${summaryOf(state)}. It can sign anyone in, so keep it out of git.`,
    ...(user.hasForgottenOrigins ? [FORGOTTEN_ORIGINS] : []),
  ]);
}

export function requirePath(path: string | undefined): string {
  if (path === undefined) throw invalidArgument('path is missing. Give a file, such as playwright/.auth/user.json.');
  return path;
}

export async function readState(path: string, { files, deadline }: Call): Promise<StorageState> {
  const file = await deadline.race(files.read(path, { isCredentials: true }));
  return parseStorageState(await deadline.race(readWhole(file, MAX_FILE_BYTES)), path);
}

/** Adds the state to what the user has. Cookies come first, as only they can still be refused. */
export async function load(
  storage: UserStorage,
  path: string,
  { cookies, origins }: StorageState,
): Promise<ToolOutput> {
  const live = cookies.filter(({ expires }) => expires < 0 || expires > Date.now() / 1000);
  const refused = await storage.setCookies(live);
  await storage.editLocal(origins.map(({ origin, localStorage }) => ({ origin, set: localStorage })));
  const names = refused.slice(0, MAX_NAMED_COOKIES).map(({ name }) => quote(name, 100));
  const notes = [
    `Added ${summaryOf({ cookies: live.filter((cookie) => !refused.includes(cookie)), origins })}. An open page may need a reload.`,
    live.length < cookies.length &&
      `${count(cookies.length - live.length, 'cookie')} had expired, so a sign-in may have too.`,
    refused.length > 0 &&
      `The browser did not store ${count(refused.length, 'cookie')}: ${names.join(', ')}. SameSite=None needs Secure.`,
    origins.some(({ indexedDB }) => indexedDB?.length) && "The file's IndexedDB data was not loaded.",
  ];
  return outputOfAction(
    { verb: 'loadStorage', path, user: storage.user.name },
    notes.filter((note) => note !== false),
  );
}
