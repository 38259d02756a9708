// A virtual screen with a window manager, and its real mouse and keyboard.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { cleanUpLater } from '../support/clean-up.ts';
import { scratchFolder } from '../support/files.ts';

export const until = <Value>(condition: () => Value | Promise<Value>) =>
  vi.waitUntil(condition, { timeout: 20_000, interval: 50 });

export async function newScreen() {
  // An X server resets whenever its last client has left, which would cut off a window manager that is just starting.
  const server = spawn('Xvfb', ['-displayfd', '1', '-noreset', '-screen', '0', '1440x960x24', '-nolisten', 'tcp']);
  cleanUpLater(() => server.kill());
  const DISPLAY = `:${String(await once(server.stdout, 'data')).trim()}`;
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), LANG: 'C.UTF-8', DISPLAY };
  const manager = spawn('openbox', [], { env, stdio: 'ignore' });
  cleanUpLater(() => manager.kill());

  const xdotool = async (...args: (string | number)[]) =>
    (await promisify(execFile)('xdotool', args.map(String), { env })).stdout.trim();
  await until(() => xdotool('get_num_desktops').catch(() => false));
  return {
    DISPLAY,
    xdotool,
    press: (...keys: string[]) => xdotool('key', ...keys),
    /** xdotool types a line feed with a key of that name, which is not Enter. */
    type: (text: string) => xdotool('type', '--', text.replaceAll('\n', '\r')),
    clickAt: ([x, y]: number[], button = 1) => xdotool('mousemove', x, y, 'click', button),
    /** The title of the window that has the keyboard. */
    title: () => xdotool('getactivewindow', 'getwindowname').catch(() => ''),
  };
}

export type Screen = Awaited<ReturnType<typeof newScreen>>;
