import { basename } from 'node:path';
import { shellLine } from '../../../protocol/config/own-command.ts';
import type { OutboundSettings } from '../../../protocol/settings.ts';
import { proxyVariables } from '../egress/outbound.ts';
import type { Machine } from '../programs/machine.ts';
import { linesOf, runProgram, type CommandLine } from './run-program.ts';

const COMMAND_TIMEOUT_MS = 30 * 60_000;

export type Progress =
  | { kind: 'note'; text: string }
  | { kind: 'output'; line: string }
  | { kind: 'bytes'; received: number; total: number | undefined };

export interface InstallContext {
  machine: Machine;
  cache: string;
  settings: OutboundSettings;
  signal: AbortSignal;
  report: (progress: Progress) => void;
}

/** One method of installing a requirement, such as a package or a download. */
export interface InstallMethod {
  /** Shown to the person, who must agree to it. */
  description: string;
  source: 'package' | 'download';
  needsPassword: boolean;
  run(context: InstallContext): Promise<void>;
}

/** Runs one command of an installation, and reports its output as progress. */
export async function runCommand(
  command: CommandLine,
  { machine, settings, signal, report }: InstallContext,
  cwd?: string,
): Promise<void> {
  const [program, ...args] = command;
  report({ kind: 'note', text: `Running ${shellLine([basename(program), ...args])}` });
  await runProgram(command, {
    env: { ...machine.env, ...proxyVariables(settings), DEBIAN_FRONTEND: 'noninteractive' },
    timeoutMs: COMMAND_TIMEOUT_MS,
    cwd,
    signal,
    onOutput: (text) => linesOf(text).forEach((line) => report({ kind: 'output', line })),
  });
}
