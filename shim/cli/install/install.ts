import { confirm } from '@clack/prompts';
import {
  planInstall,
  runInstall,
  type Plan,
  type UnmetRequirement,
} from '../../../actors/adapters/installer/install.ts';
import { thisMachine, type Machine } from '../../../actors/adapters/programs/machine.ts';
import { findProgram } from '../../../actors/adapters/programs/programs.ts';
import type { InstallContext } from '../../../actors/adapters/installer/install-method.ts';
import { CHOOSE_PROCESS, noSandboxProblem } from '../../../actors/adapters/sidecar/machine/auto-isolation.ts';
import { cacheFolder, homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { saveSetting } from '../../../protocol/config/settings-edit.ts';
import { loadSettings } from '../../../protocol/config/settings-file.ts';
import { whyUnconfined } from '../common/no-sandbox.ts';
import { loadPage } from '../doctor/page-load.ts';
import { megabytes, progressPrinter } from './progress.ts';

const NO_INSTALL_METHOD =
  '  Installing it takes a known package manager, and root or sudo (with a terminal, for a password).';

/** Returns whether a browser starts afterwards. */
export async function install(
  { yes }: { yes: boolean },
  machine = thisMachine(),
  tryBrowser = loadPage,
): Promise<boolean> {
  const places = { ...loadSettings(homeFolder(machine.env), machine.env), cache: cacheFolder(machine.env) };
  const plan = await planInstall(places, { canAskPassword: isAtTerminal(), machine });

  if (plan.steps.length > 0) {
    console.log(describePlan(plan));
    if (!(await confirmInstall(yes, `run: ${ownCommand('install --yes')}`))) return false;
  }

  const shortfalls = await interruptibly((signal, onProgress) => runInstall(plan, { signal, onProgress }));
  for (const shortfall of shortfalls) console.error(describeUnmet(shortfall));
  if (shortfalls.some(({ fatal }) => fatal)) return false;
  const unconfined = await whyUnconfined(places, machine);
  // The trial loads only its own page, so it may do without a sandbox.
  const trial = await tryBrowser(unconfined ? { ...places, isolation: 'process' } : places);
  if (trial.status !== 'ok') {
    console.error(`${trial.detail}\n  Run "${ownCommand('doctor', machine.env)}" to see what to fix.`);
    return false;
  }
  const isReady = !unconfined || (await offerProcessIsolation(unconfined, !yes && isAtTerminal(), machine));
  const programs = (['chromium', 'nats-server', 'bubblewrap'] as const).map((name) =>
    findProgram(name, places, machine),
  );
  console.log(`${isReady ? 'Ready' : 'Installed'}, with ${programs.filter(Boolean).join(', ')}`);
  return true;
}

/** `--yes` never accepts this. Nor does declining fail: an image is often built with fewer privileges than it runs with. */
async function offerProcessIsolation(reason: string, canAsk: boolean, { env }: Machine): Promise<boolean> {
  console.error(`Warning: ${noSandboxProblem(reason)}`);
  const message = 'Run browsers with no sandbox (isolation "process")?';
  const isChosen = canAsk && (await confirm({ message, initialValue: false })) === true;
  if (isChosen) saveSetting(homeFolder(env), ['isolation'], 'process');
  else console.error(`  If this container is boundary enough, run: ${ownCommand(CHOOSE_PROCESS, env)}`);
  return isChosen;
}

export const isAtTerminal = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

/** `how` completes "To go ahead without being asked, ...". */
export async function confirmInstall(yes: boolean, how: string): Promise<boolean> {
  if (yes || (isAtTerminal() && (await confirm({ message: 'Go ahead?' })) === true)) return true;
  console.error(`Nothing was installed. To go ahead without being asked, ${how}`);
  return false;
}

function describePlan({ steps, places }: Plan): string {
  const lines = steps.flatMap(({ requirement, aboutBytes, methods }) => [
    `  ${requirement}${aboutBytes > 0 ? ` (about ${megabytes(aboutBytes)})` : ''}`,
    ...methods.map(({ description, needsPassword }, index) => {
      return `    ${index > 0 ? 'or else: ' : ''}${description}${needsPassword ? ' (asks for your password)' : ''}`;
    }),
  ]);
  return ['To install:', ...lines, `What is downloaded or unpacked goes into ${places.cache}`].join('\n');
}

function describeUnmet({ fatal, problem, failures, manualFix }: UnmetRequirement): string {
  const tried = failures.map((failure) => `  Tried ${failure}`);
  const reasons = tried.length > 0 ? tried : [NO_INSTALL_METHOD];
  return [`${fatal ? 'BROWSER_NOT_INSTALLED' : 'Warning'}: ${problem}`, ...reasons, `  ${manualFix}`].join('\n');
}

/** SIGINT and SIGTERM abort `work` instead of ending the process, so that partial downloads are cleaned up. */
export async function interruptibly<Result>(
  work: (signal: AbortSignal, report: InstallContext['report']) => Promise<Result>,
): Promise<Result> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  const printer = progressPrinter(process.stdout);
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    return await work(interruption.signal, printer.show);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    printer.clear();
  }
}
