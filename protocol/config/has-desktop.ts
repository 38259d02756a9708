import type { Environment } from './home.ts';

export const hasDesktop = ({ DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION }: Environment): boolean =>
  process.platform === 'linux' ? Boolean(DISPLAY || WAYLAND_DISPLAY) : !SSH_CONNECTION;
