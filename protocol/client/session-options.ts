// What an agent's command line says of its session, and the request to join that follows from it.
import type { Environment } from '../config/home.ts';
import { PortholeError } from '../errors.ts';
import type { JoinRequest } from '../requests.ts';
import { modelSettings, sessionSettings, type Settings } from '../settings.ts';
import { hostLocationOf, type BROWSERS } from './browsers.ts';

export interface SessionOptions {
  workspace?: string;
  folder?: string;
  /** A named session keeps its tab between connections. */
  session?: string;
  browser?: (typeof BROWSERS)[number];
  /** Joins only a host that runs inside an app, and starts none. */
  embedded?: boolean;
  /** Set when the server listens for HTTP clients. A port can be forwarded, so their people may be anywhere. */
  http?: string;
}

export function checkSessionOptions({ workspace, folder, session }: SessionOptions): void {
  if ([workspace, folder, session].includes(''))
    throw new PortholeError(
      'INVALID_ARGUMENT',
      '--workspace, --folder or --session is empty. Fill it in, or leave it out.',
    );
}

interface Joiner extends Pick<JoinRequest, 'workspace' | 'session' | 'agent' | 'memo'> {
  env: Environment;
  settings: Settings;
  /** The agent's shim can open a window that its person would see. */
  isOnDesktop: boolean;
}

export function joinRequestOf(options: SessionOptions, { env, settings, isOnDesktop, ...names }: Joiner): JoinRequest {
  return {
    ...names,
    durable: options.session !== undefined,
    agent: names.agent?.slice(0, 100),
    settings: sessionSettings.parse(settings),
    browser: options.browser === 'mine' ? 'mine' : undefined,
    // The model's key is sent only to a host on this machine.
    model: hostLocationOf(options.browser, env) === 'local' ? modelSettings.parse(settings) : undefined,
    opensWindow: isOnDesktop && settings.openWindow !== 'never' ? settings.openWindow : undefined,
  };
}
