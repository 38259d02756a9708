import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { chromeDownload, natsDownload } from './downloads.ts';
import { thisMachine, type Machine } from '../programs/machine.ts';
import { lackOf, needsOf, type Lack, type Need } from './requirements.ts';
import { packageWays } from './package-managers.ts';
import { rootPrivileges, type Privileges } from './privileges.ts';
import type { Places } from '../programs/programs.ts';
import type { Job, Progress, InstallMethod } from './install-method.ts';

/** Rough sizes to download, so that making a plan takes no network. */
const ABOUT_MEGABYTES: Record<Need, number> = {
  chromium: 200,
  libraries: 80,
  'nats-server': 7,
  bubblewrap: 1,
  fonts: 2,
};

const DOWNLOADS: Partial<Record<Need, (machine: Machine) => InstallMethod | undefined>> = {
  chromium: chromeDownload,
  'nats-server': natsDownload,
};

export interface Step {
  need: Need;
  aboutBytes: number;
  /** Tried in this order, until one works. */
  ways: [InstallMethod, ...InstallMethod[]];
}

export interface Plan {
  places: Places;
  machine: Machine;
  steps: Step[];
}

/** What the machine still lacks once a plan has run. */
export interface Shortfall extends Lack {
  need: Need;
  /** Why each way failed; empty when there was none to try. */
  failures: string[];
}

export interface PlanOptions {
  /** Whether someone is at a terminal to type one. If not, the plan holds only what needs no password. */
  canAskPassword: boolean;
  machine?: Machine;
}

/** What it would take to make the machine ready. This changes nothing. */
export async function planInstall(places: Places, options: PlanOptions): Promise<Plan> {
  const { canAskPassword, machine = thisMachine() } = options;
  const lacking = (await survey(places, machine)).map(({ need }) => need);
  const root = lacking.length > 0 ? await rootPrivileges(machine) : undefined;

  const steps: Step[] = [];
  for (const need of needsOf(machine)) {
    // Which libraries a download lacks shows only once it is here.
    const mayLack = need === 'libraries' && steps.some((step) => step.ways[0].source === 'download');
    if (!lacking.includes(need) && !mayLack) continue;
    const [first, ...others] = waysTo(need, machine, root).filter((way) => canAskPassword || !way.needsPassword);
    if (first) steps.push({ need, aboutBytes: ABOUT_MEGABYTES[need] * 1e6, ways: [first, ...others] });
  }
  return { places, machine, steps };
}

function waysTo(need: Need, machine: Machine, root: Privileges | undefined): InstallMethod[] {
  return [...packageWays(need, machine, root), DOWNLOADS[need]?.(machine)].filter((way) => way !== undefined);
}

export interface RunOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress & { need: Need }) => void;
}

/** Takes every step, whether or not an earlier one failed. It rejects only with `CANCELLED`. */
export async function runInstall(plan: Plan, options: RunOptions = {}): Promise<Shortfall[]> {
  const { signal = new AbortController().signal, onProgress } = options;
  const { places, machine } = plan;
  const failures = new Map<Need, string[]>();
  for (const step of plan.steps) {
    const report = (progress: Progress) => onProgress?.({ ...progress, need: step.need });
    failures.set(step.need, await take(step, places, { machine, cache: places.cache, signal, report }));
  }
  return (await survey(places, machine)).map((lack) => ({ ...lack, failures: failures.get(lack.need) ?? [] }));
}

/** Gives the failures along the way. */
async function take({ need, ways }: Step, places: Places, job: Job): Promise<string[]> {
  const failures: string[] = [];
  const isMet = async () => !(await lackOf(need, places, job.machine));
  for (const way of ways) {
    throwIfCancelled(job.signal);
    if (await isMet()) break;
    try {
      await way.run(job);
      if (!(await isMet())) throw new Error('it ended well, but what it should have installed is not there');
    } catch (error) {
      throwIfCancelled(job.signal);
      failures.push(`${way.description}: ${messageOf(error)}`);
      job.report({ kind: 'note', text: `That failed: ${messageOf(error)}` });
    }
  }
  return failures;
}

function throwIfCancelled(signal: AbortSignal): void {
  if (signal.aborted) throw new PortholeError('CANCELLED', 'The installation was cancelled. Run it again to finish.');
}

async function survey(places: Places, machine: Machine): Promise<(Lack & { need: Need })[]> {
  const lacks = [];
  for (const need of needsOf(machine)) {
    const lack = await lackOf(need, places, machine);
    if (lack) lacks.push({ ...lack, need });
  }
  return lacks;
}
