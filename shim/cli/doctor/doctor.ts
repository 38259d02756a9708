import { thisMachine } from '../../../actors/adapters/programs/machine.ts';
import { sandboxProblem } from '../../../protocol/client/shell-sandbox.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { CHECKS, type Finding } from './checks.ts';
import { gatherFacts, type Facts } from './facts.ts';
import { loadPage } from './page-load.ts';

type NamedFinding = { name: string } & Finding;

export async function diagnose(facts: Facts): Promise<NamedFinding[]> {
  const findings: NamedFinding[] = [];
  for (const check of CHECKS) {
    const finding = await check.run(facts);
    if (finding) findings.push({ name: check.name, ...finding });
  }
  return findings;
}

const hasNoFailure = (checks: Finding[]) => checks.every(({ status }) => status !== 'failure');

async function examine(): Promise<NamedFinding[]> {
  const sandbox = await sandboxProblem(homeFolder(), process.env);
  if (sandbox) return [{ name: 'shell', status: 'failure', ...sandbox }];
  const facts = await gatherFacts(thisMachine());
  const checks = await diagnose(facts);
  if (hasNoFailure(checks)) checks.push({ name: 'page', ...(await loadPage(facts.settings.values)) });
  return checks;
}

/** Returns true if no check failed. */
export async function doctor({ json }: { json: boolean }): Promise<boolean> {
  const checks = await examine();
  const ok = hasNoFailure(checks);
  console.log(json ? JSON.stringify({ ok, checks }) : checks.map(describe).join('\n'));
  return ok;
}

function describe(finding: NamedFinding): string {
  const head = finding.status.padEnd(9) + finding.name.padEnd(13);
  return head + finding.detail + (finding.status === 'ok' ? '' : `\n${' '.repeat(head.length)}${finding.mend}`);
}
