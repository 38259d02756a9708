import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { basename, parse, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import type { Environment } from '../config/home.ts';
import { ownScript } from '../config/own-command.ts';

const DETACH_ON_WINDOWS =
  "require('child_process').spawn(process.execPath, process.argv.slice(1), { stdio: 'inherit', detached: true, windowsHide: true }).unref()";

/**
 * The command that runs Node with `args` through a parent that exits at once. Some MCP clients end every descendant of a
 * server when they quit, and the host and the window outlive them. A shell costs a millisecond, where a second Node costs forty.
 */
const orphaned = (args: string[]): [string, string[]] =>
  process.platform === 'win32'
    ? [process.execPath, ['-e', DETACH_ON_WINDOWS, ...args]]
    : ['/bin/sh', ['-c', '"$@" &', 'sh', process.execPath, ...args]];

/** Runs one of Porthole's own commands for this home, as no descendant of this process. */
export const spawnOrphan = (
  args: string[],
  home: string,
  env: Environment,
): ChildProcessByStdio<null, Readable, Readable> =>
  spawn(...orphaned([ownScript(), ...args]), {
    // The command outlives the agent, so it must not keep the project folder in use.
    cwd: parse(home).root,
    // Each agent sends its own model key, so the command and its children need not inherit this one.
    env: { ...withAbsolutePaths(env), PORTHOLE_MODEL_KEY: undefined, PORTHOLE_HOME: home, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });

function withAbsolutePaths(env: Environment): Environment {
  const programs = ['PORTHOLE_CHROMIUM', 'PORTHOLE_NATS_SERVER'];
  const relative = [...programs, 'PORTHOLE_CACHE', 'PORTHOLE_EXTRA_CA_CERTS'].flatMap((name) => {
    const path = env[name];
    // A bare name of a program is looked for on PATH.
    return path && !path.startsWith('~') && (!programs.includes(name) || basename(path) !== path)
      ? [[name, resolve(path)] as const]
      : [];
  });
  return { ...env, ...Object.fromEntries(relative) };
}
