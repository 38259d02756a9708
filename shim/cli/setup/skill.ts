// `porthole setup skill`: the Agent Skill, which teaches an agent to use Porthole from its shell.
import { existsSync, readdirSync, readFileSync, renameSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isOnPath, ownCommand, ownScript } from '../../../protocol/config/own-command.ts';
import { removeFile } from '../../../protocol/config/remove-file.ts';
import { readTextFile, writeTextFile } from '../../../protocol/config/text-file.ts';
import { CLIENTS, isInstalled } from './clients.ts';
import { projectFolder, thisAccount, type SetupOptions } from './setup.ts';

export function setupSkill(options: SetupOptions): void {
  const account = thisAccount();
  const root = options.project ? projectFolder(options) : account.home;
  const fileIn = (folder: string) => join(folder, 'skills', 'porthole', 'SKILL.md');
  // Claude Code is the one that does not read the common folder.
  const common = fileIn(join(root, '.agents'));
  const claude = fileIn((!options.project && account.env.CLAUDE_CONFIG_DIR) || join(root, '.claude'));
  const paths = isInstalled(CLIENTS.claude, account) || existsSync(claude) ? [common, claude] : [common];

  if (options.remove) return paths.forEach(remove);
  if (options.write) return paths.forEach((path) => save(path, skillText()));
  process.stdout.write(skillText());
  console.error(`This belongs in ${paths.join(' and ')}. To save it, add --write.`);
}

function skillText(): string {
  const skill = readFileSync(join(dirname(ownScript()), '..', 'skills', 'porthole', 'SKILL.md'), 'utf8');
  return isOnPath()
    ? skill
    : `${skill}\nOn this machine, write \`${ownCommand('').trim()}\` in place of \`porthole\`.\n`;
}

function save(path: string, text: string): void {
  const old = readTextFile(path);
  if (old.text === text) return console.error(`${path} is up to date.`);
  // It may be an earlier version's, or hold the person's own edits.
  if (old.text) renameSync(path, `${path}.old`);
  writeTextFile({ path, text, bom: false, encoding: 'utf-8' }, 0o644);
  console.error(`Saved ${path}.${old.text && ' The one before is beside it, as SKILL.md.old.'}`);
}

function remove(path: string): void {
  if (!existsSync(path)) return console.error(`There is no ${path}.`);
  removeFile(path);
  if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
  console.error(`Removed ${path}.`);
}
