// Decides between `sandbox` and `process` for the isolation `auto`.
import { execFile } from 'node:child_process';
import { ignore } from '../../../../protocol/abort.ts';
import { ownCommand } from '../../../../protocol/config/own-command.ts';
import { PortholeError } from '../../../../protocol/errors.ts';
import { isSnap } from '../../programs/launchers.ts';
import { thisMachine, type Machine } from '../../programs/machine.ts';
import { findProgram, type Places } from '../../programs/programs.ts';
import { NODE_FAILED_STATUS, probeArguments } from '../sandbox/sandbox.ts';

const PROBE_TIMEOUT_MS = 5_000;
/** How long any answer but `works` is cached. */
const RECHECK_MS = 5_000;

/** How bubblewrap and `unshare` word the system's refusal of a namespace, or of a mount in one. */
const REFUSAL = /operation not permitted|permission denied|no permissions? to|not support|ENOSPC|unshare failed/i;

/** Only `unavailable` means that this machine has no sandbox. A probe that is `slow` or has `failed` proves nothing. */
export type SandboxProbe = { outcome: 'works' | 'slow' } | { outcome: 'unavailable' | 'failed'; reason: string };

export const NODE_PROBLEM = 'this Node does not run in the sandbox';

export const CHOOSE_PROCESS = 'config set isolation process';

/** Chromium refuses to start its own sandbox as root, and in any other case refuses to start without it. */
export const hasChromiumSandbox = ({ isSuperuser }: Pick<Machine, 'isSuperuser'>): boolean => !isSuperuser;

export const fallbackWarning = (reason: string): string =>
  `this browser runs with "process" isolation, because ${reason}. Only Chromium's own sandbox keeps pages from this machine.`;

export const noSandboxProblem = (reason: string): string =>
  `No sandbox is available, because ${reason}, and Chromium's own sandbox does not run as root. ` +
  'A hostile page could take over this machine or container, so no browser starts.';

const unavailable = (reason: string) => ({ outcome: 'unavailable', reason }) as const;

export async function probeSandbox(places: Places, machine: Machine = thisMachine()): Promise<SandboxProbe> {
  if (machine.platform !== 'linux') return unavailable('the bubblewrap sandbox exists only on Linux');
  const bubblewrap = findProgram('bubblewrap', places, machine);
  if (!bubblewrap) return unavailable('bubblewrap is not installed');
  // If the setting names a missing program, the launch reports that.
  const chromium = await Promise.resolve()
    .then(() => findProgram('chromium', places, machine))
    .catch(ignore);
  // A snap runs only through snapd, which is outside the sandbox.
  if (chromium && isSnap(chromium)) return unavailable('this Chromium is a snap');
  return probeBubblewrap(bubblewrap);
}

export function probeBubblewrap(bubblewrap: string, node = process.execPath): Promise<SandboxProbe> {
  const options = { env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' }, timeout: PROBE_TIMEOUT_MS };
  return new Promise((resolve) => {
    execFile(bubblewrap, probeArguments(node), options, (error, _, stderr) => {
      if (!error || error.killed) return resolve({ outcome: error ? 'slow' : 'works' });
      const said = stderr.trim().split('\n').at(-1)?.replace(/\.$/, '').slice(0, 200);
      const reason = said?.length ? said : `bubblewrap ended with ${String(error.code ?? error.signal)}`;
      // The shell's "not found" means that Node's loader or one of its libraries is out of the sandbox's sight.
      if (error.code === NODE_FAILED_STATUS && /not found|no such file/i.test(stderr))
        return resolve(unavailable(`${NODE_PROBLEM} (${reason})`));
      resolve(
        REFUSAL.test(stderr)
          ? unavailable(`bubblewrap was denied its namespaces (${reason})`)
          : { outcome: 'failed', reason },
      );
    });
  });
}

/** Caches the probe for a host. */
export class AutoIsolation {
  #latest: Promise<SandboxProbe> | undefined;
  #known: SandboxProbe | undefined;
  #expiresAt = 0;

  constructor(
    private readonly probe: () => Promise<SandboxProbe>,
    private readonly machine: Pick<Machine, 'isSuperuser'>,
  ) {}

  get fallbackReason(): string | undefined {
    return this.#known?.outcome === 'unavailable' && hasChromiumSandbox(this.machine) ? this.#known.reason : undefined;
  }

  async resolve(allowsNoSandbox = false): Promise<'sandbox' | 'process'> {
    const { outcome } = await this.#check();
    return outcome === 'unavailable' && (allowsNoSandbox || hasChromiumSandbox(this.machine)) ? 'process' : 'sandbox';
  }

  /** Throws if `resolve` has found that a sandbox cannot start. The error says what the person can choose instead. */
  async requireSandbox(): Promise<void> {
    const probe = this.#latest && (await this.#check());
    if (!probe || !('reason' in probe)) return;
    const problem =
      probe.outcome === 'failed'
        ? `The sandbox failed its check (${probe.reason}), so no browser starts.`
        : hasChromiumSandbox(this.machine)
          ? `No sandbox is available, because ${probe.reason}.`
          : noSandboxProblem(probe.reason);
    const advice = `"${ownCommand('doctor')}" says how to fix it. If the person accepts the risk, they can run: ${ownCommand(CHOOSE_PROCESS)}`;
    throw new PortholeError('BROWSER_NOT_INSTALLED', `${problem} ${advice}`);
  }

  #check(): Promise<SandboxProbe> {
    if (!this.#latest || Date.now() >= this.#expiresAt) {
      this.#expiresAt = Infinity;
      this.#latest = this.probe().then((probe) => {
        if (probe.outcome !== 'works') this.#expiresAt = Date.now() + RECHECK_MS;
        return (this.#known = probe);
      });
    }
    // Every call checks, and must not wait for a slow probe again.
    return this.#known?.outcome === 'slow' ? Promise.resolve(this.#known) : this.#latest;
  }
}
