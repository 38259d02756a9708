import { mkdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { textOf } from '../../protocol/result.ts';
import { AgentSession } from '../../protocol/client/agent-session.ts';
import { connectOver } from '../../protocol/client/remote-agent.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { scratchFolder } from './files.ts';

/** Sets up a guest of `project`'s home. `work` is its own project folder. */
export async function newGuest(project, name = 'box') {
  const root = scratchFolder();
  const [mount, work] = [join(root, 'mount'), join(root, 'work')];
  mkdirSync(work);
  const { status, stderr } = await project.porthole('setup', 'guest', mount, '--workspace', name);
  if (status !== 0) throw new Error(stderr);
  const credential = JSON.parse(readFileSync(join(mount, 'credential.json'), 'utf8'));
  return { mount, work, credential, dial: () => connect(join(mount, 'host.sock')) };
}

/** A remote agent in this process, which says what it likes, with the network and the files that it is given. */
export function remoteAgent(dial, hello, { dialer, files } = {}) {
  const session = new AgentSession({
    clock: systemClock,
    files,
    connect: async () =>
      connectOver(await dial(), {
        hello: { session: 'one', durable: false, loopbackOnly: true, ...hello },
        unreachable: (reason) => new Error(reason),
        dialer,
      }),
  });
  onTestFinished(() => session.close());
  return { session, call: async (tool, args = {}) => textOf(await session.call(`browser_${tool}`, args)) };
}
