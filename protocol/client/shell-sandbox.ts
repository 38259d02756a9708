// Recognises the sandbox in which a client such as Codex or Claude Code runs its agent's shell commands.
import { once } from 'node:events';
import { accessSync, constants, existsSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import type { Environment } from '../config/home.ts';
import { ownCommand } from '../config/own-command.ts';
import { PortholeError, systemCodeOf } from '../errors.ts';

/** Variables that a client sets in its agent's shell, be it sandboxed or not. */
const AGENT_SHELL = ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CLAUDECODE', 'SANDBOX_RUNTIME', 'GEMINI_CLI', 'CURSOR_AGENT'];

/** The path is no socket, so outside a sandbox the attempt fails in another way. */
async function areSocketsForbidden(): Promise<boolean> {
  if (process.platform === 'win32') return false;
  const socket = connect('/dev/null');
  return (
    (await once(socket, 'connect')
      .catch(systemCodeOf)
      .finally(() => socket.destroy())) === 'EPERM'
  );
}

/** A folder that is somebody else's gives EACCES instead. */
function isReadOnly(folder: string): boolean {
  if (!existsSync(folder) && folder !== dirname(folder)) return isReadOnly(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return systemCodeOf(error) === 'EROFS' || systemCodeOf(error) === 'EPERM';
  }
}

/**
 * Returns what to tell an agent whose sandbox keeps it from starting or reaching a host, or undefined outside one. In
 * there every other diagnosis is wrong, and its advice would weaken a set-up that works.
 */
export async function sandboxProblem(
  home: string,
  env: Environment,
): Promise<{ detail: string; mend: string } | undefined> {
  const limit = (await areSocketsForbidden())
    ? 'forbids local sockets'
    : AGENT_SHELL.some((name) => env[name]) && isReadOnly(home) && `forbids writing to ${home}`;
  if (!limit) return undefined;
  return {
    detail: `This shell is sandboxed: it ${limit}, which Porthole needs, and none of its settings changes that.`,
    mend: `Use its MCP tools, such as browser_navigate, which run outside the sandbox. If you have none, ask the person to run this in their own terminal, and then to restart you: ${ownCommand('setup', env)}`,
  };
}

export async function refuseIfSandboxed(home: string, env: Environment): Promise<void> {
  const problem = await sandboxProblem(home, env);
  if (problem) throw new PortholeError('HOST_UNAVAILABLE', `${problem.detail} ${problem.mend}`);
}
