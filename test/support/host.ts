import { execFile, spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { textOf } from '../../protocol/result.ts';
import { cacheFolder } from '../../protocol/config/home.ts';
import { ownScript } from '../../protocol/config/own-command.ts';
import { cleanUpLater } from './clean-up.ts';
import { scratchFolder } from './files.ts';
import { environmentAt } from './platform.ts';

/** A real MCP client on a real shim. With `elicit`, it can put a server's forms to its person; `roots` lists its roots. */
export async function connectClient({ env, folder, elicit, roots }, flags = []) {
  const args = [ownScript(), 'mcp', ...flags];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, cwd: folder });
  const capabilities = { ...(elicit && { elicitation: {} }), ...(roots && { roots: {} }) };
  const client = new Client({ name: 'test', version: '1' }, { capabilities });
  if (roots) client.setRequestHandler(ListRootsRequestSchema, roots);
  if (elicit) client.setRequestHandler(ElicitRequestSchema, elicit);
  await client.connect(transport);

  const result = (tool, args = {}, options = undefined) =>
    client.callTool({ name: `browser_${tool}`, arguments: args }, undefined, options);
  /** The text of a result. An error is thrown, with its text as the message. */
  const call = async (tool, args = {}) => {
    const answer = await result(tool, args);
    if (answer.isError) throw new Error(textOf(answer));
    return textOf(answer);
  };
  const json = async (tool, args = {}) => {
    const answer = await result(tool, args);
    if (answer.isError) throw new Error(textOf(answer));
    return JSON.parse(answer.content[0].text);
  };
  return {
    client,
    pid: transport.pid,
    result,
    call,
    json,
    goto: (url) => call('navigate', { url }),
    evaluate: (expression) => json('evaluate', { expression }),
    state: async () => (await json('window', { action: 'status' })).state,
  };
}

/** A project folder with a Porthole home of its own. Whichever host serves that home is stopped when the test ends. */
export function newProject(variables = {}) {
  const root = scratchFolder();
  const [folder, home] = [join(root, 'project'), variables.PORTHOLE_HOME ?? join(root, 'home')];
  mkdirSync(folder);
  const inherited = Object.entries(process.env).filter(([name]) => name.startsWith('PORTHOLE_'));
  const env = {
    ...Object.fromEntries(inherited),
    ...environmentAt(root),
    PORTHOLE_HOME: home,
    PORTHOLE_CACHE: cacheFolder(),
    PORTHOLE_NETWORK: 'loopback',
    PORTHOLE_OPEN_WINDOW: 'never',
    ...variables,
  };
  const cleanUps = [];

  /** Runs the built command to its end. */
  const porthole = (...args) =>
    new Promise((resolve) => {
      const options = { cwd: folder, env, maxBuffer: 2 ** 28 };
      execFile(process.execPath, [ownScript(), ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  cleanUpLater(async () => {
    await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
    await porthole('stop');
  });

  return {
    folder,
    home,
    env,
    porthole,
    status: async () => JSON.parse((await porthole('status', '--json')).stdout),
    /** Starts the built command, and leaves it running until the test ends. */
    start(...args) {
      const child = spawn(process.execPath, [ownScript(), ...args], { cwd: folder, env });
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
      cleanUps.push(() => child.kill());
      return { child, output };
    },
    async agent(flags = [], more = {}, elicit = undefined) {
      const agent = await connectClient({ env: { ...env, ...more }, folder, elicit }, flags);
      cleanUps.push(() => agent.client.close());
      return agent;
    },
  };
}
