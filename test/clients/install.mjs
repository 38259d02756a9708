// Fetches the clients from npm into Porthole's cache, so that the suite never runs a person's own copy.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGES = {
  claude: ['@anthropic-ai/claude-code', '2.1.358'],
  codex: ['@openai/codex', '0.177.4'],
  gemini: ['@google/gemini-cli', '0.72.0'],
  opencode: ['opencode-ai', '1.19.5'],
};

const folderOf = (cache, name) => join(cache, 'clients', `${name}-${PACKAGES[name][1]}`);

export const programOf = (cache, name) => join(folderOf(cache, name), 'node_modules/.bin', name);

export function installClients(cache) {
  for (const [name, spec] of Object.entries(PACKAGES)) {
    const folder = folderOf(cache, name);
    if (existsSync(folder)) continue;
    console.log(`Installing ${spec.join('@')} in ${folder}`);
    mkdirSync(`${folder}.part`, { recursive: true });
    const quiet = ['--no-audit', '--no-fund', '--no-update-notifier'];
    execFileSync('npm', ['install', '--prefix', `${folder}.part`, ...quiet, spec.join('@')], { stdio: 'inherit' });
    renameSync(`${folder}.part`, folder);
  }
}
