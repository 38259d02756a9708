import { findOnPath } from '../../../protocol/config/search-path.ts';
import type { Machine } from '../programs/machine.ts';
import { runProgram, type CommandLine } from './run-program.ts';

/** How to run a command with the rights that it needs. */
export interface Privileges {
  elevate: (command: CommandLine) => CommandLine;
  viaSudo: boolean;
  needsPassword: boolean;
}

export const AS_CURRENT_USER: Privileges = { elevate: (command) => command, viaSudo: false, needsPassword: false };

/** How to act as root here, if there is a way. */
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
