import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Environment } from '../../../protocol/config/home.ts';
import { findOnPath } from '../../../protocol/config/search-path.ts';

/** Long enough for the person to answer the keychain's unlock prompt. */
const TIMEOUT_MS = 30_000;
const SERVICE = 'porthole';

/** The operating system's secret store. Secrets are passed on stdin, because any user can read a command line. */
export interface Keychain {
  /** Returns a handle for `read`. The handle is not secret. */
  store(secret: string): Promise<string>;
  read(handle: string): Promise<string>;
}

export function systemKeychain(platform: NodeJS.Platform, env: Environment): Keychain | undefined {
  const name = platform === 'darwin' ? 'security' : platform === 'win32' ? 'powershell.exe' : 'secret-tool';
  const program = findOnPath(name, env);
  if (!program) return undefined;
  // With PowerShell 7's module path, which its children inherit, Windows PowerShell cannot load ConvertTo-SecureString.
  const variables = Object.fromEntries(Object.entries(env).filter(([key]) => key.toLowerCase() !== 'psmodulepath'));
  const options = { env: variables, timeout: TIMEOUT_MS, windowsHide: true };
  const run = (args: string[], input = '') =>
    new Promise<string>((resolve, reject) => {
      const child = execFile(program, args, options, (error, stdout) =>
        error ? reject(new Error(`${name} failed`, { cause: error })) : resolve(stdout.trim()),
      );
      child.stdin?.on('error', () => child.stdin?.destroy()).end(input);
    });
  const underNewHandle = (put: (handle: string, secret: string) => Promise<unknown>) => async (secret: string) => {
    const handle = randomUUID();
    await put(handle, secret);
    return handle;
  };

  if (platform === 'darwin') {
    return {
      store: underNewHandle((handle, secret) =>
        run(['-i'], `add-generic-password -s ${SERVICE} -a ${handle} -w ${secret}\n`),
      ),
      read: (handle) => run(['find-generic-password', '-s', SERVICE, '-a', handle, '-w']),
    };
  }
  if (platform === 'win32') {
    // Windows encrypts a SecureString for the current user, so the handle is the encrypted secret itself.
    const script = (line: string, input: string) =>
      run(['-NoProfile', '-NonInteractive', '-Command', line], `${input}\n`);
    const line = '([Console]::In.ReadLine())';
    return {
      store: (secret) =>
        script(`ConvertFrom-SecureString (ConvertTo-SecureString ${line} -AsPlainText -Force)`, secret),
      read: (handle) => script(`[Net.NetworkCredential]::new('', (ConvertTo-SecureString ${line})).Password`, handle),
    };
  }
  const item = (handle: string) => ['service', SERVICE, 'account', handle];
  return {
    store: underNewHandle((handle, secret) => run(['store', '--label=Porthole sign-ins', ...item(handle)], secret)),
    read: (handle) => run(['lookup', ...item(handle)]),
  };
}
