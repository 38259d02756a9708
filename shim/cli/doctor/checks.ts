import { isSnap } from '../../../actors/adapters/programs/launchers.ts';
import {
  fontProblem,
  MAC_BROWSER_PROBLEM,
  problemWithout,
  SNAP_PROBLEM,
} from '../../../actors/adapters/installer/requirements.ts';
import { SCRIPTS } from '../../../actors/adapters/programs/fonts.ts';
import { NODE_PROBLEM, noSandboxProblem } from '../../../actors/adapters/sidecar/machine/auto-isolation.ts';
import { scriptsMissingFrom } from '../../../actors/adapters/sidecar/microvm/image.ts';
import { isPersonsMacBrowser, type Program } from '../../../actors/adapters/programs/programs.ts';
import { OLDEST_NATS_ON_WINDOWS } from '../../../actors/host/broker/system-account.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { journalProblems } from '../common/journal-problems.ts';
import type { Facts } from './facts.ts';
import { namespaceCause } from './namespaces.ts';

/**
 * After a `warning` Porthole still works, with less; after a `failure` no browser starts. `mend` says how to fix it.
 */
export type Finding =
  { status: 'ok'; detail: string } | { status: 'warning' | 'failure'; detail: string; mend: string };

interface Check {
  name: string;
  /** Returns undefined if the check does not apply. */
  run(facts: Facts): Finding | undefined | Promise<Finding | undefined>;
}

/** Each is `^VERSION` or `>=VERSION`. */
const NODE_RANGES = manifest.engines.node.split(' || ').map((range) => ({
  oldest: range.replace(/^\D+/, ''),
  isOpen: range.startsWith('>='),
}));
const OLDEST_NATS = '2.9';
const STALE_IMAGE_DAYS = 60;

const ok = (detail: string): Finding => ({ status: 'ok', detail });
const warning = (detail: string, mend: string): Finding => ({ status: 'warning', detail, mend });
const failure = (detail: string, mend: string): Finding => ({ status: 'failure', detail, mend });
const isOlder = (version: string, than: string) => version.localeCompare(than, 'en', { numeric: true }) < 0;

/** A sandbox that was asked for by name has no fallback. Whether `auto` has one is the check `isolation`. */
const withoutSandbox = ({ settings }: Facts) => (settings.values.isolation === 'sandbox' ? failure : warning);

export const CHECKS: Check[] = [
  { name: 'node', run: node },
  { name: 'settings', run: settings },
  { name: 'home', run: home },
  { name: 'journal', run: journal },
  { name: 'chromium', run: chromium },
  { name: 'nats-server', run: natsServer },
  { name: 'bubblewrap', run: bubblewrap },
  { name: 'namespaces', run: namespaces },
  { name: 'isolation', run: isolation },
  { name: 'fonts', run: fonts },
  { name: 'vm', run: vm },
];

function node({ nodeVersion }: Facts): Finding {
  const range = NODE_RANGES.find(({ oldest, isOpen }) => isOpen || parseInt(nodeVersion) <= parseInt(oldest));
  if (!range || !isOlder(nodeVersion, range.oldest)) return ok(nodeVersion);
  return failure(`Node ${nodeVersion} is too old.`, `Install Node ${range.oldest} or later.`);
}

function settings({ settings: { path, error } }: Facts): Finding {
  return error ? failure('The settings cannot be used, so the checks below go by the defaults.', error) : ok(path);
}

function journal(facts: Facts): Finding | undefined {
  const problems = journalProblems(facts.journal);
  if (problems.length === 0) return undefined;
  return warning(problems.map(({ detail }) => detail).join(' '), problems.map(({ fix }) => fix).join(' '));
}

function home({ home: { path, error } }: Facts): Finding {
  if (!error) return ok(path);
  return failure(`${path} cannot be written to: ${error}.`, 'Make it yours, or set PORTHOLE_HOME to a folder that is.');
}

function chromium(facts: Facts): Finding {
  const program = facts.programs.chromium;
  if (program.state === 'found' && !facts.settings.values.chromium && isPersonsMacBrowser(program.path, facts))
    return warning(MAC_BROWSER_PROBLEM, `Get Chrome for Testing with: ${facts.installCommand}`);
  if (program.state !== 'found' || !isSnap(program.path)) return programRuns('chromium', facts, failure);
  const first = facts.settings.values.chromium ? 'Unset the setting chromium (PORTHOLE_CHROMIUM), then get' : 'Get';
  return withoutSandbox(facts)(SNAP_PROBLEM, `${first} another with: ${facts.installCommand}`);
}

function natsServer(facts: Facts): Finding {
  const program = facts.programs['nats-server'];
  const oldest = facts.platform === 'win32' ? OLDEST_NATS_ON_WINDOWS : OLDEST_NATS;
  if (program.state === 'found' && program.version && isOlder(program.version, oldest)) {
    const detail = `${program.path} is version ${program.version}; Porthole is made for ${oldest} and later.`;
    return warning(detail, 'Upgrade it, or name a newer one in PORTHOLE_NATS_SERVER.');
  }
  return programRuns('nats-server', facts, failure);
}

function bubblewrap(facts: Facts): Finding | undefined {
  if (facts.platform === 'linux') return programRuns('bubblewrap', facts, withoutSandbox(facts));
  if (facts.settings.values.isolation !== 'sandbox') return undefined;
  return failure('The sandbox exists only on Linux.', 'Change the setting isolation to auto.');
}

function namespaces(facts: Facts): Finding | undefined {
  const { bubblewrap: bwrap } = facts.programs;
  if (facts.platform !== 'linux' || bwrap.state !== 'found') return undefined;
  const { sandbox, programs } = facts;
  if (sandbox.outcome === 'works') return ok('bubblewrap can make a sandbox');
  if (!('reason' in sandbox))
    return warning('bubblewrap took too long to make a sandbox.', 'Run this again when the machine is less busy.');
  if (programs.chromium.state === 'found' && isSnap(programs.chromium.path)) return undefined;
  if (sandbox.reason.startsWith(NODE_PROBLEM))
    return withoutSandbox(facts)(
      `No sandbox can be made: ${sandbox.reason}.`,
      "Run Porthole with your system's Node, or a build from nodejs.org.",
    );
  const { cause, mend } = namespaceCause(facts.kernel, facts.installCommand);
  return withoutSandbox(facts)(`No sandbox can be made: ${cause}; ${sandbox.reason}.`, mend);
}

/** Fails where `auto` would start no browser. */
function isolation({ settings, sandbox, vm, hasChromiumSandbox, chooseProcessCommand }: Facts): Finding | undefined {
  if (settings.values.isolation !== 'auto' || vm.isFast || !('reason' in sandbox)) return undefined;
  const mend = `Fix the sandbox, as above. Or, if you accept the risk, run: ${chooseProcessCommand}`;
  if (sandbox.outcome === 'failed') return failure('The sandbox failed its check, so no browser starts.', mend);
  return hasChromiumSandbox ? undefined : failure(noSandboxProblem(sandbox.reason), mend);
}

function fonts({ platform, scriptsWithoutFont, installCommand }: Facts): Finding | undefined {
  if (platform !== 'linux') return undefined;
  if (scriptsWithoutFont?.length === 0) return ok(SCRIPTS.join(', '));
  return warning(fontProblem(scriptsWithoutFont), `Run: ${installCommand}`);
}

function vm({ vm: { qemu, image, error }, settings, installCommand }: Facts): Finding | undefined {
  const isWanted = settings.values.isolation === 'vm';
  const problem = isWanted ? failure : warning;
  if (error) return problem('No VM can start.', error);
  if (!image && !isWanted) return undefined;
  if (!image || !qemu)
    return problem(`${image ? 'QEMU' : "The VM's image"} is not installed.`, `Run: ${installCommand} --vm`);
  const days = Math.floor((Date.now() - Date.parse(image.builtAt)) / 86_400_000);
  if (days > STALE_IMAGE_DAYS) {
    return warning(`The VM's Chromium has had no update for ${days} days.`, `Run: ${installCommand} --vm --refresh`);
  }
  const scripts = scriptsMissingFrom(image);
  if (scripts.length > 0) return warning(fontProblem(scripts), `Run: ${installCommand} --vm --refresh`);
  return ok(`Chromium ${image.chromium}, ${image.accelerator === 'tcg' ? 'emulated' : `with ${image.accelerator}`}`);
}

function programRuns(name: Program, { programs, installCommand }: Facts, problem: typeof failure): Finding {
  const program = programs[name];
  switch (program.state) {
    case 'found':
      return ok(program.version ? `${program.version}, ${program.path}` : program.path);
    case 'missing':
      return problem(problemWithout(name), `Run: ${installCommand}`);
    case 'misnamed':
      return problem('A setting names a program that is not there.', program.message);
    case 'broken':
      return program.missingLibraries.length > 0
        ? problem(
            `${program.path} cannot start without ${program.missingLibraries.join(', ')}.`,
            `Install the packages that hold them. For a Chrome that Porthole downloaded, try: ${installCommand}`,
          )
        : problem(
            `${program.path} does not run: ${program.reason}.`,
            `Reinstall it, or remove it and run: ${installCommand}`,
          );
  }
}
