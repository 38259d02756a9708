// The person's browsers, as Porthole starts them. A test only reads their pages, over a bare protocol: a test driver would
// take over the focus, the clipboard and the dialogs.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { cleanUpLater } from '../support/clean-up.ts';
import { putFile, putProgram } from '../support/files.ts';
import { CHROMIUM, OFFLINE } from '../support/person.ts';
import { isAlive } from '../support/processes.ts';
import { until } from './screen.ts';

export interface Viewer {
  /** With these, `porthole open` starts this browser. */
  variables: Record<string, string>;
  /** Once it has started, returns a function that evaluates an expression in the app's page. */
  connect(): Promise<(expression: string) => Promise<unknown>>;
}

const contentOf = (path: string) => until(() => existsSync(path) && readFileSync(path, 'utf8'));

/** The process id of the browser that Porthole has started from this folder, for as long as it runs. */
export function runningIn(folder: string): number | undefined {
  const pid = existsSync(join(folder, 'pid')) && Number(readFileSync(join(folder, 'pid'), 'utf8'));
  return pid && isAlive(pid) ? pid : undefined;
}

/** A script that runs `command`, and whose process is ended with the suite. */
function launcher(folder: string, command: string): string {
  cleanUpLater(async () => {
    const pid = runningIn(folder);
    if (pid) process.kill(pid);
    await until(() => !runningIn(folder));
  });
  return putProgram(join(folder, 'viewer'), `echo $$ > '${join(folder, 'pid')}'; exec ${command} "$@"`);
}

/** CDP and WebDriver BiDi frame their commands alike. */
async function commandsTo(url: string) {
  const socket = new WebSocket(url);
  await once(socket, 'open');
  let lastId = 0;
  socket.on('message', (data) => {
    const message = JSON.parse(String(data));
    socket.emit(`reply ${message.id}`, message);
  });
  return async (method: string, params: object) => {
    const id = (lastId += 1);
    socket.send(JSON.stringify({ id, method, params }));
    const [reply] = await once(socket, `reply ${id}`);
    if (reply.error) throw new Error(`${method} failed: ${JSON.stringify(reply)}`);
    return reply.result;
  };
}

export function chromium(folder: string, home: string): Viewer {
  const downloads = { download: { default_directory: join(folder, 'downloads') } };
  putFile(join(home, 'window', 'Default', 'Preferences'), JSON.stringify(downloads));
  // Chromium refuses to start its sandbox for root.
  const flags = `--remote-debugging-port=0 '${OFFLINE}' ${process.getuid() === 0 ? '--no-sandbox --test-type' : ''}`;
  return {
    variables: { PORTHOLE_CHROMIUM: launcher(folder, `'${CHROMIUM}' ${flags}`) },
    async connect() {
      const port = parseInt(await contentOf(join(home, 'window', 'DevToolsActivePort')));
      const targets = async () => (await fetch(`http://127.0.0.1:${port}/json`)).json();
      const app = await until(async () => (await targets()).find(({ title }) => title.endsWith('Porthole')));
      const send = await commandsTo(app.webSocketDebuggerUrl);
      // Chromium asks once, in a prompt of its own, before the app may read the clipboard.
      await send('Browser.grantPermissions', { permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite'] });
      return async (expression) => (await send('Runtime.evaluate', { expression, returnByValue: true })).result.value;
    },
  };
}

const FIREFOX_PREFERENCES = {
  // No name resolves, so it reaches only this machine.
  'network.dns.disabled': true,
  // Remote control would otherwise emulate the focus.
  'focusmanager.testmode': false,
  'termsofuse.bypassNotification': true,
};

/** Porthole falls back to `$BROWSER`, as Chromium fails to start. */
export function firefox(folder: string): Viewer {
  const profile = join(folder, 'profile');
  const lines = Object.entries(FIREFOX_PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});`);
  putFile(join(profile, 'user.js'), lines.join('\n'));
  return {
    variables: {
      PORTHOLE_CHROMIUM: putProgram(join(folder, 'no-chromium'), 'exit 1'),
      BROWSER: launcher(
        folder,
        `firefox-esr --profile '${profile}' --remote-debugging-port 0 --width 1400 --height 900`,
      ),
    },
    async connect() {
      const { ws_port: port } = JSON.parse(await contentOf(join(profile, 'WebDriverBiDiServer.json')));
      const send = await commandsTo(`ws://127.0.0.1:${port}/session`);
      await send('session.new', { capabilities: {} });
      const contexts = async () => (await send('browsingContext.getTree', {})).contexts;
      const { context } = await until(async () => (await contexts()).find(({ url }) => url.startsWith('http:')));
      return async (source) => {
        const expression = `JSON.stringify((${source}) ?? null)`;
        const { result } = await send('script.evaluate', { expression, target: { context }, awaitPromise: false });
        return JSON.parse(result?.value ?? 'null');
      };
    },
  };
}
