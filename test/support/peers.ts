// Porthole and the servers that it is compared with, behind the same few verbs. The peers run with their telemetry off.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { requireProgram } from '../../actors/adapters/programs/programs.ts';
import { textOf } from '../../protocol/result.ts';
import { cacheFolder } from '../../protocol/config/home.ts';
import { ownScript } from '../../protocol/config/own-command.ts';

const AS_ROOT = process.getuid() === 0 ? ['--no-sandbox'] : [];
const QUIET = ['background-networking', 'component-update', 'sync', 'quic'].map((part) => `--disable-${part}`);
const FLAGS = [...QUIET, '--no-first-run', ...AS_ROOT];
const chromium = () => requireProgram('chromium', { cache: cacheFolder(), chromium: process.env.PORTHOLE_CHROMIUM });

/** Gives the path of the package's command. */
function install(name, version, command) {
  const prefix = join(cacheFolder(), 'peers', `${command}-${version}`);
  if (!existsSync(prefix)) {
    mkdirSync(`${prefix}.part`, { recursive: true });
    execFileSync('npm', [
      'install',
      '--prefix',
      `${prefix}.part`,
      '--ignore-scripts',
      '--no-audit',
      `${name}@${version}`,
    ]);
    renameSync(`${prefix}.part`, prefix);
  }
  const root = join(prefix, 'node_modules', name);
  return join(root, JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).bin[command]);
}

/** `refIn` finds the ref of the control with this role and name in a snapshot. */
export const CONTENDERS = {
  Porthole: {
    script: ownScript,
    launch: (home) => ({
      args: ['mcp'],
      env: {
        PORTHOLE_HOME: join(home, 'porthole'),
        PORTHOLE_CACHE: cacheFolder(),
        PORTHOLE_NETWORK: 'loopback',
        PORTHOLE_OPEN_WINDOW: 'never',
      },
    }),
    goto: (url) => ['browser_navigate', { url }],
    snapshot: () => ['browser_snapshot', {}],
    refIn: (control) => `${control} (@e\\d+)`,
    click: (selector) => ['browser_click', { selector }],
    fill: (selector, value) => ['browser_fill', { selector, value }],
    evaluate: (expression) => ['browser_evaluate', { expression }],
    screenshot: () => ['browser_screenshot', {}],
    waitFor: (text) => ['browser_wait_for', { text }],
    batch: (calls) => ['browser_batch', { steps: calls.map(([tool, args]) => ({ tool, args })) }],
    quit: (_, options) => execFileSync(process.execPath, [ownScript(), 'stop'], options),
  },
  'Playwright MCP': {
    script: () => install('@playwright/mcp', '0.0.86', 'playwright-mcp'),
    launch(home) {
      const browser = { browserName: 'chromium', launchOptions: { executablePath: chromium(), args: FLAGS } };
      writeFileSync(join(home, 'config.json'), JSON.stringify({ browser }));
      const config = ['--config', join(home, 'config.json')];
      return { args: ['--headless', '--isolated', '--viewport-size', '1280x720', ...config, ...AS_ROOT] };
    },
    goto: (url) => ['browser_navigate', { url }],
    snapshot: () => ['browser_snapshot', {}],
    refIn: (control) => `${control}.*?\\[ref=(\\w+)\\]`,
    click: (target) => ['browser_click', { target }],
    fill: (target, text) => ['browser_type', { target, text }],
    evaluate: (expression) => ['browser_evaluate', { function: `() => ${expression}` }],
    screenshot: () => ['browser_take_screenshot', {}],
    waitFor: (text) => ['browser_wait_for', { text }],
  },
  'DevTools MCP': {
    script: () => install('chrome-devtools-mcp', '1.13.0', 'chrome-devtools-mcp'),
    launch: () => ({
      args: [
        ...['--no-usage-statistics', '--no-performance-crux', '--headless', '--isolated', '--viewport=1280x720'],
        ...[`--executablePath=${chromium()}`, ...FLAGS.map((flag) => `--chromeArg=${flag}`)],
      ],
      env: { CI: 'true', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1', CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1' },
    }),
    goto: (url) => ['navigate_page', { pageId: 1, type: 'url', url }],
    snapshot: () => ['take_snapshot', { pageId: 1 }],
    refIn: (control) => `uid=(\\S+) ${control}`,
    click: (uid) => ['click', { pageId: 1, uid }],
    fill: (uid, value) => ['fill', { pageId: 1, uid, value }],
    evaluate: (expression) => ['evaluate_script', { pageId: 1, function: `() => ${expression}` }],
    screenshot: () => ['take_screenshot', { pageId: 1 }],
    waitFor: (text) => ['wait_for', { pageId: 1, text: [text] }],
  },
  'agent-browser': {
    script: () => install('agent-browser', '0.41.2', 'agent-browser'),
    launch: (home) => ({
      args: ['mcp', '--tools', 'core'],
      env: {
        AGENT_BROWSER_NO_VERSION_CHECK: '1',
        AGENT_BROWSER_IDLE_TIMEOUT_MS: '300000',
        AGENT_BROWSER_SOCKET_DIR: home,
        AGENT_BROWSER_EXECUTABLE_PATH: chromium(),
        AGENT_BROWSER_ARGS: FLAGS.join(),
      },
    }),
    goto: (url) => ['agent_browser_open', { url }],
    // Its default snapshot, which is enough to find a control, leaves out the page's text.
    snapshot: (isForRefs = false) => ['agent_browser_snapshot', { interactive: isForRefs }],
    refIn: (control) => `${control}.*?ref=(e\\d+)`,
    click: (ref) => ['agent_browser_click', { selector: `@${ref}` }],
    fill: (ref, text) => ['agent_browser_fill', { selector: `@${ref}`, text }],
    evaluate: (script) => ['agent_browser_eval', { script }],
    screenshot: () => ['agent_browser_screenshot', {}],
    waitFor: (text) => ['agent_browser_wait_for_text', { text }],
    quit: (client) => client.callTool({ name: 'agent_browser_close', arguments: {} }),
  },
};

/** Starts one cold, in a home of its own. `run` gives the text of a verb's result. */
export async function startContender(contender) {
  const home = mkdtempSync(join(tmpdir(), 'peer-'));
  const { args, env } = contender.launch(home);
  const options = {
    cwd: mkdtempSync(join(home, 'work-')),
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...env },
  };
  const client = new Client({ name: 'bench', version: '1' });
  const transport = { command: process.execPath, args: [contender.script(), ...args], stderr: 'ignore', ...options };
  await client.connect(new StdioClientTransport(transport));

  async function run(verb, ...values) {
    const [name, input] = contender[verb](...values);
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(`${name}: ${textOf(result)}`);
    return textOf(result);
  }
  return {
    client,
    folder: options.cwd,
    run,
    ref: async (role, name) => new RegExp(contender.refIn(`${role} "${name} ?"`)).exec(await run('snapshot', true))[1],
    async close() {
      await contender.quit?.(client, options);
      await client.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
