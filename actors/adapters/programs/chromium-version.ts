import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { chromiumEnvironment } from './environment.ts';

const VERSION_TIMEOUT_MS = 5_000;
const CACHE_FILE = 'chromium-version';
const VERSION = /\d+\.\d+\.\d+\.\d+/;
/** A wrapper script or a snap's launcher stays the same when the browser behind it is upgraded. */
const MIN_BROWSER_BYTES = 50 * 2 ** 20;

export interface ChromiumVersion {
  version: string;
  /** The brand that client hints list beside Chromium. */
  brand?: 'Google Chrome' | 'Microsoft Edge';
}

/** Returns undefined if the program does not tell. The answer is kept in `cache`, so a launch starts no extra process. */
export async function chromiumVersion(path: string, cache: string): Promise<ChromiumVersion | undefined> {
  const text = await (process.platform === 'win32' ? describeOnWindows(path) : describe(path, cache)).catch(() => '');
  const version = VERSION.exec(text)?.[0];
  const brand = /Microsoft.Edge/.test(text)
    ? 'Microsoft Edge'
    : /Google.Chrome(?! for Testing)/.test(text)
      ? 'Google Chrome'
      : undefined;
  return version ? { version, brand } : undefined;
}

async function describe(path: string, cache: string): Promise<string> {
  const { size, mtimeMs, ctimeMs } = statSync(path);
  const [file, key] = [join(cache, CACHE_FILE), `${JSON.stringify([path, size, mtimeMs, ctimeMs])}\n`];
  const kept = attempt(() => readFileSync(file, 'utf8'));
  if (kept?.startsWith(key) && VERSION.test(kept.slice(key.length))) return kept.slice(key.length);
  const { stdout } = await promisify(execFile)(path, ['--version'], {
    env: chromiumEnvironment(),
    timeout: VERSION_TIMEOUT_MS,
  });
  // On macOS the program is small, and is replaced with each version.
  if (size < MIN_BROWSER_BYTES && !path.includes('.app/Contents/MacOS/')) return stdout;
  attempt(() => {
    mkdirSync(cache, { recursive: true });
    writeFileSync(file, key + stdout);
  });
  return stdout;
}

/** On Windows, `--version` opens a window. The program has a folder or manifest beside it, named for its version. */
function describeOnWindows(path: string): Promise<string> {
  const names = (attempt(() => readdirSync(dirname(path))) ?? []).filter((name) => VERSION.test(name));
  return Promise.resolve(`${names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))[0] ?? ''} ${path}`);
}

/** The cache may be missing or read-only. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
