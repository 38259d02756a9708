import { connectHost } from '../../actors/host/connect.ts';
import type { Workspace } from '../../protocol/embedding.ts';
import { homeFolder } from '../../protocol/wire/home.ts';
import { projectFolder } from '../../protocol/wire/project-folder.ts';
import { addressAdvice, openWindow } from './window.ts';

export interface OpenOptions {
  workspace?: string;
  print?: boolean;
}

/** Shows the app, on the workspace's latest session. */
export async function open(address: string | undefined, options: OpenOptions): Promise<void> {
  const host = await connectHost();
  try {
    const workspace = host.workspace(options.workspace ?? projectFolder());
    if (address !== undefined) await workspace.openTab(address);
    await showLatestSession(workspace);
    if (options.print) return console.log(await workspace.appUrl());
    const opened = await openWindow(await workspace.appUrl({ singleUse: true }), homeFolder());
    console.log(opened ? `Opened the panel for ${workspace.name}.` : addressAdvice(await workspace.appUrl()));
  } finally {
    await host.close();
  }
}

export async function showLatestSession(workspace: Workspace): Promise<void> {
  const { sessions } = await workspace.state();
  const latest = sessions.findLast(({ connected }) => connected) ?? sessions.at(-1);
  const session = workspace.session(latest?.name ?? 'cli');
  await session.wake();
  await session.openPanel();
  await session.focus();
}
