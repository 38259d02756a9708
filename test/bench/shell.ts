// One snapshot from a shell, as a whole process, beside the least that any Node program takes. They take turns.
import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ownScript } from '../../protocol/config/own-command.ts';
import { scratchFolder } from '../support/files.ts';
import { newProject } from '../support/host.ts';
import { median, rounded, timed } from '../support/measure.ts';
import { CONTENDERS } from '../support/peers.ts';
import { serve } from '../support/site.ts';

const ROUNDS = 60;

test('a snapshot from a shell', async () => {
  const site = await serve({ '/': '<title>Sign up</title><label>Name <input></label><button>Create account</button>' });
  const { env, folder } = newProject();
  const peer = CONTENDERS['agent-browser'];
  const peerEnv = { PATH: env.PATH, HOME: scratchFolder(), ...peer.launch(scratchFolder()).env };
  const native = join(dirname(peer.script()), `agent-browser-${process.platform}-${process.arch}`);
  const command =
    (program, first, variables = env) =>
    async (...words) =>
      (await promisify(execFile)(program, [...first, ...words], { cwd: folder, env: variables })).stdout;
  const [porthole, agentBrowser] = [command(process.execPath, [ownScript(), 'call']), command(native, [], peerEnv)];
  // Its npm command makes the native program executable.
  const fromNpm = command(process.execPath, [peer.script()], peerEnv);
  onTestFinished(() => fromNpm('close'));
  await porthole('navigate', site.url);
  await fromNpm('open', site.url);

  const reads = (run) => async () => expect(await run('snapshot')).toContain('Create account');
  const works = {
    'porthole call snapshot': reads(porthole),
    'agent-browser snapshot, native': reads(agentBrowser),
    'node -e 0': command(process.execPath, ['-e', '0']),
  };
  const times = Object.fromEntries(Object.keys(works).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round += 1)
    for (const [name, work] of Object.entries(works)) times[name].push(await timed(work));

  const bare = median(times['node -e 0']);
  const row = (values) => ({ ms: rounded(median(values)), '/ bare Node': rounded(median(values) / bare, 2) });
  console.table(Object.fromEntries(Object.entries(times).map(([name, values]) => [name, row(values)])));
});
