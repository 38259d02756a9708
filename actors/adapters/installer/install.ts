import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import { appArmorMethod } from './apparmor.ts';
import { chromeDownload, natsDownload } from './downloads.ts';
import { thisMachine, type Machine } from '../programs/machine.ts';
import { checkRequirement, requirementsOf, type Deficiency, type Requirement } from './requirements.ts';
import { packageMethods } from './package-managers.ts';
import { rootPrivileges, type Privileges } from './privileges.ts';
import { isSnap } from '../programs/launchers.ts';
import { findProgram, type Places } from '../programs/programs.ts';
import type { InstallContext, Progress, InstallMethod } from './install-method.ts';

/** Rough sizes to download, so that making a plan takes no network. */
const ABOUT_MEGABYTES: Record<Requirement, number> = {
  chromium: 200,
  libraries: 80,
  'nats-server': 7,
  bubblewrap: 1,
  apparmor: 0,
  fonts: 15,
};

const DOWNLOADS: Partial<Record<Requirement, (machine: Machine) => InstallMethod | undefined>> = {
  chromium: chromeDownload,
  'nats-server': natsDownload,
};

export interface InstallStep {
  requirement: Requirement;
  aboutBytes: number;
  /** Tried in this order, until one works. */
  methods: [InstallMethod, ...InstallMethod[]];
}

export interface Plan {
  places: Places;
  machine: Machine;
  steps: InstallStep[];
}

/** A requirement that is still unmet after a plan has run. */
export interface UnmetRequirement extends Deficiency {
  requirement: Requirement;
  /** Why each install method failed. Empty if there was none to try. */
  failures: string[];
}

interface PlanOptions {
  /** Whether someone is at a terminal to type a password. If not, methods that need one are left out. */
  canAskPassword: boolean;
  machine?: Machine;
}

/** Plans the steps that would meet every requirement, without changing anything. */
export async function planInstall(places: Places, options: PlanOptions): Promise<Plan> {
  const { canAskPassword, machine = thisMachine() } = options;
  const unmet = (await findUnmet(places, machine)).map(({ requirement }) => requirement);
  const root = unmet.length > 0 ? await rootPrivileges(machine) : undefined;

  const steps: InstallStep[] = [];
  for (const requirement of requirementsOf(machine)) {
    if (!unmet.includes(requirement) && !mayBecomeUnmet(requirement, steps, { places, machine })) continue;
    const [first, ...others] = methodsFor(requirement, machine, root).filter(
      (method) => canAskPassword || !method.needsPassword,
    );
    if (first) steps.push({ requirement, aboutBytes: ABOUT_MEGABYTES[requirement] * 1e6, methods: [first, ...others] });
  }
  return { places, machine, steps };
}

function mayBecomeUnmet(requirement: Requirement, earlier: InstallStep[], { places, machine }: Omit<Plan, 'steps'>) {
  // The libraries that a downloaded Chrome is missing are known only after the download.
  if (requirement === 'libraries') return earlier.some(({ methods }) => methods[0].source === 'download');
  // A snap is kept only for as long as no other browser could start.
  if (requirement !== 'chromium' || !earlier.some((step) => step.requirement === 'apparmor')) return false;
  return !places.chromium && isSnap(findProgram('chromium', places, machine) ?? '');
}

function methodsFor(requirement: Requirement, machine: Machine, root: Privileges | undefined): InstallMethod[] {
  if (requirement === 'apparmor') return root ? [appArmorMethod(machine, root)] : [];
  return [...packageMethods(requirement, machine, root), DOWNLOADS[requirement]?.(machine)].filter(
    (method) => method !== undefined,
  );
}

export interface RunOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress & { requirement: Requirement }) => void;
}

/** Runs every step, even after an earlier one fails. Rejects only with `CANCELLED`. */
export async function runInstall(plan: Plan, options: RunOptions = {}): Promise<UnmetRequirement[]> {
  const { signal = new AbortController().signal, onProgress } = options;
  const { places, machine } = plan;
  const failures = new Map<Requirement, string[]>();
  for (const step of plan.steps) {
    const report = (progress: Progress) => onProgress?.({ ...progress, requirement: step.requirement });
    const context = { machine, cache: places.cache, settings: places, signal, report };
    failures.set(step.requirement, await runStep(step, places, context));
  }
  return (await findUnmet(places, machine)).map((deficiency) => ({
    ...deficiency,
    failures: failures.get(deficiency.requirement) ?? [],
  }));
}

/** Tries each method until the requirement is met, and returns the failures. */
async function runStep(
  { requirement, methods }: InstallStep,
  places: Places,
  context: InstallContext,
): Promise<string[]> {
  const failures: string[] = [];
  const isMet = async () => !(await checkRequirement(requirement, places, context.machine));
  for (const method of methods) {
    throwIfCancelled(context.signal);
    if (await isMet()) break;
    try {
      await method.run(context);
      if (!(await isMet())) throw new Error('it reported success, but what it should have installed is not there');
    } catch (error) {
      throwIfCancelled(context.signal);
      failures.push(`${method.description}: ${messageOf(error)}`);
      context.report({ kind: 'note', text: `That failed: ${messageOf(error)}` });
    }
  }
  return failures;
}

function throwIfCancelled(signal: AbortSignal): void {
  if (signal.aborted) throw new PortholeError('CANCELLED', 'The installation was cancelled. Run it again to finish.');
}

async function findUnmet(places: Places, machine: Machine): Promise<(Deficiency & { requirement: Requirement })[]> {
  const deficiencies = [];
  for (const requirement of requirementsOf(machine)) {
    const deficiency = await checkRequirement(requirement, places, machine);
    if (deficiency) deficiencies.push({ ...deficiency, requirement });
  }
  return deficiencies;
}
