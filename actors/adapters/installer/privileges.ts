import { findOnPath } from '../../../protocol/config/search-path.ts';
import type { Machine } from '../programs/machine.ts';
import { runProgram, type CommandLine } from './run-program.ts';

/** How to run a command with elevated privileges. */
export interface Privileges {
  elevate: (command: CommandLine) => CommandLine;
  viaSudo: boolean;
  needsPassword: boolean;
}

export const AS_CURRENT_USER: Privileges = { elevate: (command) => command, viaSudo: false, needsPassword: false };

/** Returns how to run commands as root, or undefined if this user is not root and has no sudo. */
export async function rootPrivileges({ isSuperuser, env }: Machine): Promise<Privileges | undefined> {
  if (isSuperuser) return AS_CURRENT_USER;
  const sudo = findOnPath('sudo', env);
  if (!sudo) return undefined;
  try {
    await runProgram([sudo, '-n', 'true'], { env, timeoutMs: 5000 });
    return { elevate: (command) => [sudo, '-n', ...command], viaSudo: true, needsPassword: false };
  } catch {
    return { elevate: (command) => [sudo, ...command], viaSudo: true, needsPassword: true };
  }
}
