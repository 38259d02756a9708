// What Linux says about processes.
import { readdirSync, readFileSync } from 'node:fs';

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields that follow the program's name: its state, its parent, and so on. */
const statOf = (pid: number) => read(pid, 'stat').split(') ').at(-1).split(' ');

export const commandOf = (pid: number) => read(pid, 'cmdline').replaceAll('\0', ' ').trim();

/** A zombie has no command line. */
export const isAlive = (pid: number) => commandOf(pid) !== '';
export const isFrozen = (pid: number) => statOf(pid)[0] === 'T';
export const cpuTicksOf = (pid: number) => Number(statOf(pid)[11] ?? 0) + Number(statOf(pid)[12] ?? 0);

/** All that descend from a process. */
export function descendantsOf(root: number): number[] {
  const all = readdirSync('/proc').map(Number).filter(isAlive);
  const children = new Map();
  for (const pid of all) children.set(Number(statOf(pid)[1]), [...(children.get(Number(statOf(pid)[1])) ?? []), pid]);
  const below = (pid) => (children.get(pid) ?? []).flatMap((child) => [child, ...below(child)]);
  return below(root);
}

/** Chromium's own processes among them, without bubblewrap, which only names it. */
export const chromiumsOf = (root: number) => descendantsOf(root).filter((pid) => /^\S*chrom/i.test(commandOf(pid)));

/** Chromium's main process. */
export const browserProcess = (root: number) => chromiumsOf(root).find((pid) => !commandOf(pid).includes('--type='));
