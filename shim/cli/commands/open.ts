import { connectHost } from '../../../actors/host/connect.ts';
import type { Session, Workspace } from '../../../protocol/embedding.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { defaultWorkspace } from '../../../protocol/config/project-folder.ts';
import { addressAdvice, openWindow } from '../common/window.ts';

export interface OpenOptions {
  workspace?: string;
  print?: boolean;
}

/** Shows the app, on the workspace's latest session. */
export async function open(address: string | undefined, options: OpenOptions): Promise<void> {
  const host = await connectHost();
  try {
    const workspace = host.workspace(options.workspace ?? defaultWorkspace());
    if (address !== undefined) await workspace.openTab(address);
    await showSession(await latestSession(workspace));
    console.log(options.print ? await workspace.appUrl() : await showApp(workspace));
    if (!process.env.PORTHOLE_NATS_URL) return;
    console.error('The panel reaches the fleet through this command. Press Ctrl+C when you are done.');
    await host.closed;
    throw new PortholeError('HOST_UNAVAILABLE', "The workspace's host has gone. Run this again to find the next one.");
  } finally {
    await host.close();
  }
}

async function showApp(workspace: Workspace): Promise<string> {
  const opened = await openWindow(await workspace.appUrl({ singleUse: true }), homeFolder());
  return opened ? `Opened the panel for ${workspace.name}.` : addressAdvice(await workspace.appUrl());
}

async function latestSession(workspace: Workspace): Promise<Session> {
  const { sessions } = await workspace.state();
  const latest = sessions.findLast(({ connected }) => connected) ?? sessions.at(-1);
  return workspace.session(latest?.name ?? 'cli');
}

export async function showSession(session: Session): Promise<void> {
  await session.wake();
  await session.openPanel();
  await session.focus();
}
