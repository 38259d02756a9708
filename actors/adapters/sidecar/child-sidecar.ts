import { Duplex, type Stream } from 'node:stream';
import { PortholeError } from '../../../protocol/errors.ts';
import type { Child } from '../../runtime/child-process.ts';
import type { Sidecar, SidecarFiles } from './sidecar.ts';
import { removeScratch } from './scratch.ts';

/** Chromium reads commands from descriptor 3, and writes to 4. */
export const CHROMIUM_STDIO = ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] as const;

/** Lines that a healthy headless Chromium also prints to stderr. */
const NOISE = /dbus|netlink|:(INFO|WARNING|VERBOSE\d):|^#\d+ |^\s*$/i;
const MAX_REASON_LINES = 4;

export const DEBUGGING_DISALLOWED = /remote debugging is disallowed/;
/** What to say instead of Chromium's own words, which here give no advice, or advise `--no-sandbox`. */
const KNOWN_FAILURES: [RegExp, string][] = [
  [
    DEBUGGING_DISALLOWED,
    'An administrator has set the policy RemoteDebuggingAllowed to false. Name a browser that is not managed, such as Chrome for Testing, in the setting chromium',
  ],
  [/No usable sandbox/, 'Chromium cannot make its own sandbox, because this system denies it user namespaces'],
];

/** Wraps a child process that is, or starts, Chromium. `release` frees the sidecar's other resources. */
export function childSidecar(id: string, child: Child, files: SidecarFiles, release: () => void): Sidecar {
  const [commands, replies] = [pipeOf(child.process.stdio[3]), pipeOf(child.process.stdio[4])];
  const cdp = joined(commands, replies);
  const exited = child.exited.then((exit) => describeExit('Chromium', exit));
  // A broken pipe means that Chromium is exiting. It may still be saving its profile, and `exited` reports the reason.
  for (const stream of [cdp, commands, replies]) stream.on('error', () => cdp.destroy());

  const signal = (name: NodeJS.Signals): Promise<void> => {
    // Windows has no such signals, so there an idle browser runs on until it is destroyed.
    if (process.platform !== 'win32') child.signal(name);
    return Promise.resolve();
  };

  return {
    cdp,
    files,
    pid: child.process.pid,
    exited,
    lastOutput: () => reasonLines(child.stderr()).join(': '),
    suspend: () => signal('SIGSTOP'),
    resume: () => signal('SIGCONT'),
    async destroy() {
      child.signal('SIGKILL');
      await exited;
      cdp.destroy();
      release();
      await removeScratch(id);
    },
  };
}

/** Like `Duplex.from`, but without its extra tick and copy for each chunk. */
function joined(outgoing: Duplex, incoming: Duplex): Duplex {
  const both = new Duplex({
    read: () => void incoming.resume(),
    writev: (chunks, done) => void outgoing.write(Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer)), done),
    final: (done) => void outgoing.end(done),
    destroy(error, done) {
      for (const stream of [outgoing, incoming]) stream.destroy();
      done(error);
    },
  });
  incoming.on('data', (chunk: Buffer) => both.push(chunk) || incoming.pause()).on('end', () => both.push(null));
  return both;
}

export function describeExit(program: string, { ending, stderr }: Awaited<Child['exited']>): string {
  const known = KNOWN_FAILURES.find(([pattern]) => pattern.test(stderr));
  return known?.[1] ?? [`${program} ${ending}`, ...reasonLines(stderr)].join(': ');
}

const reasonLines = (stderr: string) =>
  stderr
    .split(/\r?\n/)
    .filter((line) => !NOISE.test(line))
    .slice(-MAX_REASON_LINES);

export function pipeOf(stream: Stream | null | undefined): Duplex {
  if (stream instanceof Duplex) return stream;
  throw new PortholeError(
    'BROWSER_START_FAILED',
    'Chromium could not be given its pipes. Raise the limit on open files.',
  );
}
