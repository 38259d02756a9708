import { text } from 'node:stream/consumers';
import { ignore, onAbort } from '../abort.ts';
import type { Environment } from '../config/home.ts';
import { spawnOrphan } from './orphan.ts';

/** The variables by which a program finds the person's desktop, or learns that they are not at it. */
export const DESKTOP_VARIABLES = [
  'DISPLAY',
  'XAUTHORITY',
  'WAYLAND_DISPLAY',
  'XDG_RUNTIME_DIR',
  'XDG_SESSION_TYPE',
  'DBUS_SESSION_BUS_ADDRESS',
  'SSH_CONNECTION',
];

/** How the output of `porthole open` starts when it has opened a window. */
export const OPENED = 'Opened the panel';

/** Runs `porthole open` on a session, and returns whether that opened a window. `signal` ends only the wait. */
export async function runOpen(
  { home, env, workspace, session }: { home: string; env: Environment; workspace: string; session: string },
  signal: AbortSignal,
): Promise<boolean> {
  const command = spawnOrphan(['open', `--workspace=${workspace}`, `--session=${session}`], home, env);
  command.on('error', ignore).stderr.destroy();
  const stopListening = onAbort(signal, () => command.stdout.destroy());
  const output = await text(command.stdout).catch(ignore);
  stopListening();
  return output?.startsWith(OPENED) ?? false;
}
