// Installs this folder's packages, unless they are newer than its lock file.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(new URL(path, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function installApps() {
  if (changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')) return;
  const quiet = ['--no-audit', '--no-fund', '--no-update-notifier'];
  execFileSync('npm', ['ci', '--prefix', import.meta.dirname, '--ignore-scripts', ...quiet], { stdio: 'inherit' });
}
