import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { kernelFacts, type Kernel } from '../../../actors/adapters/programs/kernel.ts';
import type { Machine } from '../../../actors/adapters/programs/machine.ts';
import { missingLibraries } from '../../../actors/adapters/installer/requirements.ts';
import { findScriptsWithoutFont, type Script } from '../../../actors/adapters/programs/fonts.ts';
import { findProgram, type Places, type Program } from '../../../actors/adapters/programs/programs.ts';
import { linesOf, runProgram } from '../../../actors/adapters/installer/run-program.ts';
import {
  CHOOSE_PROCESS,
  hasChromiumSandbox,
  probeSandbox,
  type SandboxProbe,
} from '../../../actors/adapters/sidecar/machine/auto-isolation.ts';
import { findQemu, hasFastVm } from '../../../actors/adapters/sidecar/microvm/available.ts';
import { installedImage, type Image } from '../../../actors/adapters/sidecar/microvm/image.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { settings as settingsSchema, type Settings } from '../../../protocol/settings.ts';
import { cacheFolder, homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand } from '../../../protocol/config/own-command.ts';
import { findProject, startFolder } from '../../../protocol/config/project-folder.ts';
import { loadSettings, settingsPath } from '../../../protocol/config/settings-file.ts';
import { ignore } from '../../../protocol/abort.ts';
import { damagedJournalIn, hasRoom } from '../../../protocol/config/journal-folder.ts';
import { hostStatus, type JournalStatus } from '../../../protocol/status.ts';
import { askRunningHost } from '../common/running-host.ts';

const PROBE_TIMEOUT_MS = 20_000;

export type ProgramFacts =
  | { state: 'missing' }
  | { state: 'misnamed'; message: string }
  | { state: 'broken'; path: string; reason: string; missingLibraries: string[] }
  | { state: 'found'; path: string; version?: string };

/** The checks' only input. They do no I/O themselves, so a test can describe any machine. */
export interface Facts {
  platform: NodeJS.Platform;
  nodeVersion: string;
  installCommand: string;
  /** If the settings are invalid, `values` holds the defaults, so that the other checks can still run. */
  settings: { path: string; values: Settings; error?: string };
  home: { path: string; error?: string };
  journal: JournalStatus;
  programs: Record<Program, ProgramFacts>;
  /** The probe that a host runs for the isolation `auto`. */
  sandbox: SandboxProbe;
  hasChromiumSandbox: boolean;
  chooseProcessCommand: string;
  kernel: Kernel;
  /** Undefined if fontconfig could not be asked. */
  scriptsWithoutFont: Script[] | undefined;
  vm: { qemu?: string; image?: Image; isFast?: boolean; error?: string };
}

export async function gatherFacts(machine: Machine): Promise<Facts> {
  const home = homeFolder(machine.env);
  const settings = settingsFacts(home, machine);
  const places = { ...settings.values, cache: cacheFolder(machine.env) };
  const [chromium, nats, bubblewrap] = await Promise.all([
    programFacts('chromium', places, machine),
    programFacts('nats-server', places, machine),
    programFacts('bubblewrap', places, machine),
  ]);
  return {
    platform: machine.platform,
    nodeVersion: process.versions.node,
    installCommand: ownCommand('install', machine.env),
    settings,
    home: { path: home, error: whyUnwritable(home) },
    journal: await journalFacts(home),
    programs: { chromium, 'nats-server': nats, bubblewrap },
    sandbox: await probeSandbox(places, machine),
    hasChromiumSandbox: hasChromiumSandbox(machine),
    chooseProcessCommand: ownCommand(CHOOSE_PROCESS, machine.env),
    kernel: kernelFacts(machine),
    scriptsWithoutFont: await findScriptsWithoutFont(places.cache, machine),
    vm: vmFacts(places.cache, machine),
  };
}

function settingsFacts(home: string, { env }: Machine): Facts['settings'] {
  const path = settingsPath(home);
  try {
    return { path, values: loadSettings(home, env, findProject({ home, env, start: startFolder() }).workspace) };
  } catch (error) {
    return { path, values: settingsSchema.parse({}), error: messageOf(error) };
  }
}

/** Without a host that answers, this is what the next host would find. */
async function journalFacts(home: string): Promise<JournalStatus> {
  const answer = await askRunningHost(home, { type: 'status' }).catch(ignore);
  const storage = hasRoom(home) || !existsSync(home) ? 'disk' : 'memory';
  return hostStatus.safeParse(answer).data?.journal ?? { storage, damaged: damagedJournalIn(home) };
}

function vmFacts(cache: string, { env }: Machine): Facts['vm'] {
  try {
    return { qemu: findQemu(env), image: installedImage(cache), isFast: hasFastVm(cache, env) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

async function programFacts(program: Program, places: Places, machine: Machine): Promise<ProgramFacts> {
  let path: string | undefined;
  try {
    path = findProgram(program, places, machine);
    if (!path) return { state: 'missing' };
    // On Windows, Chrome answers --version by opening a window.
    if (program === 'chromium' && machine.platform === 'win32') return { state: 'found', path };
    const output = await runProgram([path, '--version'], { env: machine.env, timeoutMs: PROBE_TIMEOUT_MS });
    return { state: 'found', path, version: /\d+(\.\d+)+/.exec(linesOf(output).at(-1) ?? '')?.[0] };
  } catch (error) {
    if (!path) return { state: 'misnamed', message: messageOf(error) };
    return { state: 'broken', path, reason: messageOf(error), missingLibraries: await missingLibraries(path, machine) };
  }
}

/** A folder that does not exist yet is fine, if it can be made. */
function whyUnwritable(folder: string): string | undefined {
  if (!existsSync(folder) && dirname(folder) !== folder) return whyUnwritable(dirname(folder));
  try {
    if (!statSync(folder).isDirectory()) return `${folder} is not a folder`;
    accessSync(folder, constants.W_OK | constants.X_OK);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
