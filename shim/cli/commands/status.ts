import type { Command } from 'commander';
import { hostStatus, type HostStatus, type JournalStatus } from '../../../protocol/status.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { damagedJournalIn } from '../../../protocol/config/journal-folder.ts';
import { count } from '../../../protocol/quote.ts';
import { journalProblems } from '../common/journal-problems.ts';
import { askRunningHost } from '../common/running-host.ts';

export function statusCommand(program: Command): void {
  program
    .command('status')
    .description("Show the host process, and the state of each workspace's browser.")
    .option('--json', 'print as JSON')
    .action(status);
}

/** Starts no host, and wakes no browser. */
async function status({ json = false }: { json?: boolean }): Promise<void> {
  if (process.env.PORTHOLE_NATS_URL) return showFleet(json);
  const answer = await askRunningHost(homeFolder(), { type: 'status' });
  if (answer === undefined) {
    console.log(json ? JSON.stringify({ pid: null, workspaces: [] }) : 'No host is running.');
    return json ? undefined : showJournal({ storage: 'disk', damaged: damagedJournalIn(homeFolder()) });
  }

  const host = hostStatus.parse(answer);
  if (json) return console.log(JSON.stringify(host));
  console.log(
    `Porthole ${host.version}, pid ${host.pid}. Spare browser: ${host.spare}. LAN address: ${host.lanAddress ?? 'none'}.`,
  );
  if (host.journal) showJournal(host.journal);
  showWorkspaces(host);
}

function showJournal(journal: JournalStatus): void {
  for (const { detail, fix } of journalProblems(journal)) console.log(`${detail} ${fix}`);
}

async function showFleet(json: boolean): Promise<void> {
  const members = await (await import('../../../protocol/client/find-in-fleet.ts')).fleetStatus(process.env);
  members.sort((a, b) => a.name.localeCompare(b.name));
  const workspaces = members.flatMap(({ name: host, workspaces }) => workspaces.map((each) => ({ ...each, host })));
  const fleet = members.map(({ workspaces: _listed, ...member }) => member);
  if (json) return console.log(JSON.stringify({ pid: null, workspaces, fleet }));
  if (members.length === 0) console.log('No host has joined this cluster.');
  for (const member of members) {
    const { name, state, placed, capacity, version, pid } = member;
    console.log(`${name}: ${state}, ${placed} of ${count(capacity, 'workspace')}. Porthole ${version}, pid ${pid}.`);
    showWorkspaces(member);
  }
}

/** A name may come from another machine, so control characters are replaced before it reaches the terminal. */
function showWorkspaces({ workspaces }: HostStatus): void {
  for (const { name, state, isolation, tabs, sessions, isExtensionConnected } of workspaces) {
    if (isExtensionConnected !== undefined) {
      const extension = `the extension is ${isExtensionConnected ? 'connected' : 'not connected'}`;
      console.log(`Your own browser: ${extension}, with ${count(tabs, 'tab')} lent and ${count(sessions, 'agent')}.`);
      continue;
    }
    console.log(
      `${state.padEnd(10)} ${isolation.padEnd(8)} ${count(tabs, 'tab').padEnd(8)} ${count(sessions, 'agent').padEnd(9)} ${name.replace(/\p{Cc}/gu, '\ufffd')}`,
    );
  }
}
