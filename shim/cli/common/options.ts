// Options that several commands take.
import { InvalidArgumentError, Option } from 'commander';
import { homeFolder } from '../../../protocol/config/home.ts';
import { findProject, startFolder, type ProjectFolder } from '../../../protocol/config/project-folder.ts';
import { settingError } from '../../../protocol/setting-values.ts';
import { BROWSERS } from '../../../protocol/client/browsers.ts';

export const YES_OPTION = ['-y, --yes', 'do not ask for confirmation'] as const;

export const WORKSPACE_OPTION = ['--workspace <name>', 'the workspace to use (default: the project folder)'] as const;

export const FOLDER_OPTION = [
  '--folder <path>',
  "the project folder (default: the one that the client names, or else this folder's repository)",
] as const;

export const TOOLS_OPTION = [
  '--tools <sets>',
  'tool sets, comma-separated: browser (act on pages), tasks (hand a goal to your own model), web (fetch without a browser) or all (default: browser; tasks with --browser mine)',
] as const;

export const BROWSER_OPTION = new Option(
  '--browser <which>',
  "sidecar is Porthole's isolated Chromium (the default); mine is the browser that you use, through the extension; desktop is one on another machine, shared by porthole relay",
).choices(BROWSERS);

export const wholeNumber = (least: number) => (value: string) => {
  if (/^-?\d{1,15}$/.test(value) && Number(value) >= least) return Number(value);
  throw new InvalidArgumentError(least > 0 ? `Give a whole number, ${least} or more.` : 'Give a whole number.');
};

export interface Scope {
  /** A name, or `true` for the workspace of this folder. */
  workspace?: string | true;
  folder?: string;
  yes?: boolean;
}

export const projectOf = ({ folder }: Scope): ProjectFolder =>
  findProject({ home: homeFolder(), env: process.env, start: startFolder(), folder });

export function workspaceName({ workspace, folder }: Scope): string {
  if (workspace === '') throw settingError('--workspace', 'it is empty. Give a name, or leave it out.');
  return typeof workspace === 'string' ? workspace : projectOf({ folder }).workspace;
}
