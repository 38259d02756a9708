import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify, styleText } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { thisMachine } from '../../../actors/adapters/programs/machine.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { textOf, toolResult, type ToolResult } from '../../../protocol/result.ts';
import { VARIABLES } from '../../../protocol/settings.ts';
import { cacheFolder, homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand, ownScript } from '../../../protocol/config/own-command.ts';
import { portOf } from '../../../protocol/transport/port.ts';
import { loadSettings } from '../../../protocol/config/settings-file.ts';
import { whyUnconfined } from '../common/no-sandbox.ts';
import { openShow, type Show } from './show.ts';
import { serveDemoSite } from './site.ts';

export interface DemoOptions {
  screenshot: string;
  report: string;
  open?: boolean;
}

type Step = (tool: string, args?: Record<string, unknown>) => Promise<ToolResult>;

const bold = (words: string) => (process.stdout.isTTY ? styleText('bold', words) : words);

/** Runs `porthole mcp` as any MCP client would. It has a home of its own, so the person's host is left alone. */
export async function demo(options: DemoOptions): Promise<void> {
  const { screenshot, open = process.stdout.isTTY && !process.env.CI } = options;
  const reportFolder = resolve(options.report);
  await mkdir(reportFolder, { recursive: true });
  const settings = loadSettings(homeFolder());
  const { chromium = '', natsServer = '' } = settings;
  const unconfined = await whyUnconfined({ ...settings, cache: cacheFolder() }, thisMachine());
  if (unconfined)
    console.log(`The demo loads only its own page, so it runs with no sandbox. There is none, because ${unconfined}.`);
  const site = await serveDemoSite();
  const home = await mkdtemp(join(tmpdir(), 'porthole-demo-'));
  const env = {
    ...process.env,
    PORTHOLE_HOME: home,
    [VARIABLES.network]: 'loopback',
    [VARIABLES.openWindow]: 'never',
    [VARIABLES.isolation]: unconfined ? 'process' : settings.isolation,
    [VARIABLES.chromium]: chromium,
    [VARIABLES.natsServer]: natsServer,
  };
  const client = new Client({ name: 'Porthole demo', version: manifest.version });
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => interrupted.abort());
  let show: Show | undefined;
  try {
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [ownScript(), 'mcp', '--workspace', 'demo', '--session', 'sign-up', '--folder', reportFolder],
        env,
      }),
    );
    show = open ? await openShow({ home, env, signal: interrupted.signal }) : undefined;
    const step = stepsOf(client, show, interrupted.signal);
    await step('record', { action: 'start', title: 'Sign up for Harbour' });
    const failed = await signUp(step, `localhost:${portOf(site)}`, resolve(screenshot));
    // Not printed, as the save lists the same steps.
    await client.callTool({ name: 'browser_record', arguments: { action: 'stop' } });
    await step('record', { action: 'save', path: reportFolder, overwrite: true });
    const report = join(reportFolder, 'report.html');
    console.log(`\n${bold(`The page said that all went well, but ${failed} failed.`)}`);
    console.log(`The report, with its video, is at ${report}`);
    await show?.openReport(report);
    console.log(`\nTo give your agent this browser, run: ${ownCommand('setup')}`);
    await show?.stay();
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
  } finally {
    await show?.close();
    await client.close();
    await promisify(execFile)(process.execPath, [ownScript(), 'stop'], { env });
    await rm(home, { recursive: true, force: true });
    site.close().closeAllConnections();
  }
}

const stepsOf =
  (client: Client, show: Show | undefined, signal: AbortSignal): Step =>
  async (tool, args = {}) => {
    await show?.pause();
    signal.throwIfAborted();
    console.log(`\n${bold(`browser_${tool}`)} ${Object.keys(args).length ? JSON.stringify(args) : ''}`.trimEnd());
    const result = toolResult.parse(await client.callTool({ name: `browser_${tool}`, arguments: args }));
    if (result.isError) throw new Error(textOf(result));
    if (textOf(result)) console.log(textOf(result).replace(/^/gm, '  '));
    return result;
  };

/** Returns the path of the request that failed. */
async function signUp(step: Step, address: string, screenshotFile: string): Promise<string> {
  await step('navigate', { url: address });
  await step('window', { action: 'status' });
  const snapshot = textOf(await step('snapshot'));
  const refOf = (name: string) => new RegExp(`"${name}" (@e\\d+)`).exec(snapshot)?.[1];

  await step('fill', { selector: refOf('Team name'), value: 'Lighthouse' });
  await step('fill', { selector: refOf('Email'), value: 'team@example.test' });
  await step('click', { selector: refOf('Create account') });
  await step('wait_for', { text: 'Welcome, Lighthouse' });

  const failed = /\/api\/[\w-]+/.exec(textOf(await step('network', { status: '5xx' })))?.[0];
  if (!failed) throw new Error('The network log does not show the request that failed');
  const image = (await step('screenshot')).content.find((block) => block.type === 'image');
  if (!image) throw new Error('The screenshot has no image');
  await writeFile(screenshotFile, image.data, 'base64');
  console.log(`  Saved to ${screenshotFile}`);
  return failed;
}
