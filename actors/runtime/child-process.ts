import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { finished } from 'node:stream/promises';
import { ignore } from '../../protocol/abort.ts';
import { systemCodeOf } from '../../protocol/errors.ts';

const MAX_STDERR_TAIL_CHARS = 4_000;
const STDERR_TIMEOUT_MS = 200;
const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/** Waits for its input to end, which happens only when the host does, then ends process group $1 and removes $2. */
const JANITOR = 'read _; kill -s KILL -- "-$1"; for _ in 1 2 3; do rm -rf -- "$2"; sleep 0.1; done';

export interface Child {
  readonly process: ChildProcess;
  /** Settles once the program has gone, with how it ended and the end of its standard error. */
  readonly exited: Promise<{ ending: string; stderr: string }>;
  /** Signals the program and all that it started. */
  signal(signal: NodeJS.Signals): void;
}

/**
 * Starts a program that cannot outlive the host, nor leave `folder` behind, even if the host is killed outright while
 * the program is frozen. (On Windows, Node's job object ends the children.) Its standard error must be a pipe.
 */
export function startChild(command: string, args: string[], options: SpawnOptions & { folder: string }): Child {
  const child = spawn(command, args, { ...options, detached: HAS_PROCESS_GROUPS, windowsHide: true });
  const { pid } = child;
  const janitor =
    HAS_PROCESS_GROUPS && pid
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
    try {
      process.kill(HAS_PROCESS_GROUPS ? -pid : pid, name);
    } catch (error) {
      // macOS answers EPERM for a group that holds only zombies.
      if (!['ESRCH', 'EPERM'].includes(systemCodeOf(error) ?? '')) throw error;
    }
  }

  const ended = endOf(child);
  const exited = (async () => {
    const ending = await ended;
    // Its helpers go with it. After that the group's id may be reused, so nobody may signal it again.
    signal('SIGKILL');
    gone = true;
    janitor?.kill('SIGKILL');
    await Promise.all([janitor && endOf(janitor), drainStderr(child)]);
    return { ending, stderr };
  })();
  return { process: child, exited, signal };
}

function endOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    if (child.exitCode !== null || child.signalCode !== null) resolve('ended');
    child.on('error', (error) => resolve(`could not be run (${error.message})`));
    child.on('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${String(code)}`));
  });
}

/** The exit can be reported before all that the program printed has been read. */
async function drainStderr({ stderr }: ChildProcess): Promise<void> {
  if (stderr) await finished(stderr, { signal: AbortSignal.timeout(STDERR_TIMEOUT_MS) }).catch(ignore);
}
