import type { Command } from 'commander';
import { hostStatus, type BrowserState, type HostStatus, type JournalStatus } from '../../../protocol/status.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { damagedJournalIn } from '../../../protocol/config/journal-folder.ts';
import { count } from '../../../protocol/quote.ts';
import { journalProblems } from '../common/journal-problems.ts';
import { askRunningHost } from '../common/running-host.ts';

const NOT_RUNNING = 'No host is running. Porthole starts one when an agent needs a browser.';
const STATES: Partial<Record<BrowserState, string>> = { absent: 'closed', suspended: 'asleep' };
const COLUMN_WIDTHS = [12, 11, 6, 8];

export function statusCommand(program: Command): void {
  program
    .command('status')
    .description('Show which browsers are running, and for which projects.')
    .option('--json', 'print as JSON')
    .action(status);
}

/** Starts no host, and wakes no browser. */
async function status({ json = false }: { json?: boolean }): Promise<void> {
  if (process.env.PORTHOLE_NATS_URL) return showFleet(json);
  const answer = await askRunningHost(homeFolder(), { type: 'status' });
  if (answer === undefined) {
    console.log(json ? JSON.stringify({ pid: null, workspaces: [] }) : NOT_RUNNING);
    return json ? undefined : showJournal({ storage: 'disk', damaged: damagedJournalIn(homeFolder()) });
  }

  const host = hostStatus.parse(answer);
  if (json) return console.log(JSON.stringify(host));
  console.log(`Porthole ${host.version} is running, as process ${host.pid}.`);
  showWorkspaces(host);
  if (host.spare !== 'none') console.log(`A spare browser is ${host.spare}, for the next project that needs one.`);
  if (host.lanAddress) console.log(`Other devices on your network reach this machine at ${host.lanAddress}.`);
  if (host.journal) showJournal(host.journal);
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

function showWorkspaces({ workspaces }: HostStatus): void {
  const rows = workspaces
    .filter(({ isExtensionConnected }) => isExtensionConnected === undefined)
    .map(({ name, state, isolation, tabs, sessions }) =>
      // A name may come from another machine, so control characters are replaced before it reaches the terminal.
      row(STATES[state] ?? state, isolation, tabs, sessions, name.replace(/\p{Cc}/gu, '\ufffd')),
    );
  if (rows.length > 0) console.log([row('BROWSER', 'ISOLATION', 'TABS', 'AGENTS', 'PROJECT'), ...rows].join('\n'));
  if (workspaces.length === 0) console.log('No project has a browser yet.');
  for (const { tabs, sessions, isExtensionConnected } of workspaces) {
    if (isExtensionConnected === undefined) continue;
    const extension = `the extension is ${isExtensionConnected ? 'connected' : 'not connected'}`;
    console.log(`Your own browser: ${extension}, with ${count(tabs, 'tab')} lent and ${count(sessions, 'agent')}.`);
  }
}

const row = (...cells: (string | number)[]): string =>
  cells.map((cell, column) => String(cell).padEnd(COLUMN_WIDTHS[column] ?? 0)).join('');
