import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createHost } from '../../../actors/host/host.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { textOf } from '../../../protocol/result.ts';
import { sessionSettings, settings as settingsSchema, type Settings } from '../../../protocol/settings.ts';
import { AgentSession } from '../../../protocol/client/agent-session.ts';
import { connectAgent } from '../../../protocol/client/find-host.ts';
import { portOf } from '../../../protocol/transport/port.ts';
import { systemClock } from '../../../protocol/transport/system-clock.ts';
import { workspaceFiles } from '../../mcp/workspace-files.ts';
import type { Finding } from './checks.ts';

/** An end-to-end check: loads a loopback page as an agent would, with a temporary home. */
export async function loadPage(values: Settings): Promise<Finding> {
  const title = randomUUID();
  const site = createServer((_, response) => response.end(`<!doctype html><title>${title}</title>Porthole`));
  const home = await mkdtemp(join(tmpdir(), 'porthole-doctor-'));
  const began = performance.now();
  try {
    await once(site.listen(0, '127.0.0.1'), 'listening');
    const { answer, isolation } = await visit(`http://localhost:${portOf(site)}/`, home, values);
    if (!answer.includes(title)) throw new Error(answer);
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    return { status: 'ok', detail: `loaded in ${seconds} s from a cold start, with ${isolation ?? 'no'} isolation` };
  } catch (error) {
    return {
      status: 'failure',
      detail: `No page loads. ${messageOf(error).replace(/ Run "porthole doctor".*/, '')}`,
      mend: 'Fix the problem that it names, and any warning above.',
    };
  } finally {
    site.close().closeAllConnections();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function visit(url: string, home: string, values: Settings) {
  const settings = settingsSchema.parse({ ...values, network: 'loopback', denyHosts: [], openWindow: 'never' });
  // This host must not join a fleet, which would give it workspaces.
  const env = { ...process.env, PATH: process.env.PATH, PORTHOLE_NATS_URL: undefined };
  const host = await createHost({ home, settings, env });
  const joinRequest = {
    workspace: 'doctor',
    session: 'doctor',
    durable: false,
    settings: sessionSettings.parse(settings),
  };
  const session = new AgentSession({
    clock: systemClock,
    files: workspaceFiles({ folder: home, home }),
    connect: () => connectAgent(home, env, joinRequest),
  });
  try {
    const answer = textOf(await session.call('browser_navigate', { url }));
    return { answer, isolation: (await host.status()).workspaces[0]?.isolation };
  } finally {
    await session.close();
    await host.close();
  }
}
