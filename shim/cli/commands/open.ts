import type { Command } from 'commander';
import { OPENED } from '../../../protocol/client/desktop.ts';
import type { HostConnection, Session, Workspace } from '../../../protocol/embedding.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { privateWorkspace, savedNameOf } from '../../../protocol/config/private-workspace.ts';
import { FOLDER_OPTION, projectOf } from '../common/options.ts';
import { showSession } from '../common/show-session.ts';

interface OpenOptions {
  workspace?: string;
  folder?: string;
  session?: string;
  print?: boolean;
}

export function openCommand(program: Command): void {
  program
    .command('open')
    .description("Watch and use this project's browser, beside a list of what agents did.")
    .argument('[url]', 'a URL or a search to open in a tab')
    .option('--workspace <name>', 'the workspace to show (default: the project folder)')
    .option(...FOLDER_OPTION)
    .option('--session <id>', 'the session to show (default: the latest)')
    .option('--print', "print the window's URL instead of opening a window")
    .action(open);
}

async function open(address: string | undefined, options: OpenOptions): Promise<void> {
  const { connectHost } = await import('../../../actors/host/connect.ts');
  const host = await connectHost();
  try {
    const workspace = host.workspace(options.workspace ?? (await projectWorkspace(host, options)));
    // A `file:` address is read through the focused session, so that session is chosen first.
    await showSession(options.session ? workspace.session(options.session) : await latestSession(workspace));
    if (address !== undefined) await workspace.openTab(address);
    console.log(options.print ? await workspace.appUrl() : await showApp(workspace));
    if (!process.env.PORTHOLE_NATS_URL) return;
    console.error('The panel reaches the fleet through this command. Press Ctrl+C when you are done.');
    await host.closed;
    throw new PortholeError('HOST_UNAVAILABLE', "The workspace's host has gone. Run this again to find the next one.");
  } finally {
    await host.close();
  }
}

/** Where each session has a private workspace, returns the latest that is in use, or else that of `porthole call`. */
async function projectWorkspace(host: HostConnection, options: OpenOptions): Promise<string> {
  const { workspace, isShared } = projectOf(options);
  if (isShared) return workspace;
  const here = (await host.workspaces()).filter(({ name }) => savedNameOf(name) === workspace);
  const latest =
    here.findLast(({ tabs }) => tabs > 0) ??
    here.findLast(({ sessions }) => sessions.some(({ connected }) => connected));
  return latest?.name ?? privateWorkspace(workspace, 'cli');
}

async function showApp(workspace: Workspace): Promise<string> {
  const { addressAdvice, openWindow } = await import('../common/window.ts');
  const opened = await openWindow(await workspace.appUrl({ singleUse: true }), homeFolder());
  return opened ? `${OPENED} for ${workspace.name}.` : addressAdvice(await workspace.appUrl());
}

async function latestSession(workspace: Workspace): Promise<Session> {
  const { sessions } = await workspace.state();
  const latest = sessions.findLast(({ connected }) => connected) ?? sessions.at(-1);
  return workspace.session(latest?.name ?? 'cli');
}
