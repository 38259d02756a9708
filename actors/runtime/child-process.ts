import { execFile, spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { ignore } from '../../protocol/abort.ts';
import { systemCodeOf } from '../../protocol/errors.ts';

const MAX_STDERR_TAIL_CHARS = 4_000;
const STDERR_TIMEOUT_MS = 200;
const TASKKILL_TIMEOUT_MS = 10_000;

/** A shell script that waits for EOF on stdin (the host has exited), then kills process group $1 and removes $2. */
const JANITOR = 'read _; kill -s KILL -- "-$1"; for _ in 1 2 3; do rm -rf -- "$2"; sleep 0.1; done';

export interface Child {
  readonly process: ChildProcess;
  /** Resolves once the program has exited, with how it ended and the tail of its stderr. */
  readonly exited: Promise<{ ending: string; stderr: string }>;
  /** Signals the program's whole process group. On Windows, SIGKILL ends its process tree. */
  signal(signal: NodeJS.Signals): void;
  /** The tail of stderr so far. */
  stderr(): string;
}

/**
 * Starts a program that cannot outlive the host or leave `folder` behind, even if the host gets SIGKILL while the
 * program is stopped. (On Windows, Node's job object ends the children.) The program's stderr must be a pipe.
 */
export function startChild(
  command: string,
  args: string[],
  options: SpawnOptions & { folder: string },
  { platform, env }: Pick<NodeJS.Process, 'platform' | 'env'> = process,
): Child {
  const hasGroups = platform !== 'win32';
  const child = spawn(command, args, { ...options, detached: hasGroups, windowsHide: true });
  const { pid } = child;
  const janitor =
    hasGroups && pid
      ? spawn('/bin/sh', ['-c', JANITOR, 'janitor', String(pid), options.folder], {
          stdio: ['pipe', 'ignore', 'ignore'],
          detached: true,
        })
      : undefined;
  let stderr = '';
  let gone = false;
  child.stderr
    ?.setEncoding('utf8')
    .on('data', (chunk: string) => (stderr = (stderr + chunk).slice(-MAX_STDERR_TAIL_CHARS)));

  function signal(name: NodeJS.Signals): void {
    if (gone || !pid) return;
    if (!hasGroups && name === 'SIGKILL') return killTree(child, env);
    try {
      process.kill(hasGroups ? -pid : pid, name);
    } catch (error) {
      // macOS answers EPERM for a group that holds only zombies.
      if (!['ESRCH', 'EPERM'].includes(systemCodeOf(error) ?? '')) throw error;
    }
  }

  const ended = endOf(child);
  const exited = (async () => {
    const ending = await ended;
    // Kill the rest of the process group. The group's id may then be reused, so it must never be signalled again.
    if (hasGroups) signal('SIGKILL');
    gone = true;
    janitor?.kill('SIGKILL');
    await Promise.all([janitor && endOf(janitor), drainStderr(child)]);
    return { ending, stderr };
  })();
  return { process: child, exited, signal, stderr: () => stderr };
}

/** On Windows, a program's children outlive it and keep its files locked. They can be found only while it runs. */
function killTree(child: ChildProcess, env: NodeJS.ProcessEnv): void {
  const taskkill = join(env.SYSTEMROOT ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  const options = { timeout: TASKKILL_TIMEOUT_MS, windowsHide: true };
  execFile(taskkill, ['/pid', String(child.pid), '/T', '/F'], options, () => child.kill('SIGKILL'));
}

function endOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    if (child.exitCode !== null || child.signalCode !== null) resolve('ended');
    child.on('error', (error) => resolve(`could not be run (${error.message})`));
    child.on('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${String(code)}`));
  });
}

/** Node can report the exit before all of stderr has been read. */
async function drainStderr({ stderr }: ChildProcess): Promise<void> {
  if (stderr) await finished(stderr, { signal: AbortSignal.timeout(STDERR_TIMEOUT_MS) }).catch(ignore);
}
