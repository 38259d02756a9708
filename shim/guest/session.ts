import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { messageOf, PortholeError } from '../../protocol/errors.ts';
import { GUEST_FILES, guestCredential } from '../../protocol/remote.ts';
import type { ResumeState } from '../../protocol/requests.ts';
import { AgentSession } from '../../protocol/client/agent-session.ts';
import { commandStream } from '../relay/command-stream.ts';
import { connectOver } from '../../protocol/client/remote-agent.ts';
import { homeFolder } from '../../protocol/config/home.ts';
import { startFolder } from '../../protocol/config/project-folder.ts';
import { systemClock } from '../../protocol/transport/system-clock.ts';
import { DownloadStore } from '../mcp/download-store.ts';
import { workspaceFiles } from '../mcp/workspace-files.ts';

interface GuestOptions {
  socket?: string;
  dial?: string;
  session?: string;
}

const unreachable = (reason: string) =>
  new PortholeError(
    'HOST_UNAVAILABLE',
    `The host cannot be reached (${reason}), and nothing was done. This shim keeps trying: ask the person to run "porthole host" outside this machine, then call again.`,
  );

/** `folder` is the one that `porthole setup guest` wrote, as it is mounted here. */
export function openGuestSession(
  folder: string,
  options: GuestOptions,
  clientName: () => string | undefined,
): AgentSession {
  const { dial, socket = join(folder, GUEST_FILES.socket), session = randomUUID() } = options;

  async function joinHost(memo: ResumeState | undefined) {
    const { workspace, secret } = readCredential(join(folder, GUEST_FILES.credential));
    const durable = options.session !== undefined;
    const loopbackOnly = process.env.PORTHOLE_NETWORK === 'loopback';
    const hello = { workspace, secret, session, durable, agent: clientName()?.slice(0, 100), memo, loopbackOnly };
    return connectOver(dial ? commandStream(dial) : connect(socket), { hello, unreachable });
  }

  // The mounted folder is read-only, so downloads go to the guest's own home.
  const downloads = new DownloadStore(homeFolder()).pruneRegularly();
  const files = workspaceFiles({ folder: startFolder(), home: folder }, downloads);
  return new AgentSession({ clock: systemClock, files, connect: joinHost, staysConnected: true });
}

/** Read at each attempt, so that a new credential needs no restart. */
function readCredential(path: string) {
  try {
    const credential = guestCredential.safeParse(JSON.parse(readFileSync(path, 'utf8'))).data;
    if (!credential) throw new Error('it is not a credential of this version');
    return credential;
  } catch (cause) {
    const advice = 'Mount the folder that "porthole setup guest" wrote, and run as a user who may read it.';
    throw new PortholeError('HOST_UNAVAILABLE', `${path} cannot be read: ${messageOf(cause)}. ${advice}`, { cause });
  }
}
