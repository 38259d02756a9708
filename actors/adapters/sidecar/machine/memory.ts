// Limits a browser's memory by polling its process group. Without root, Linux cannot enforce a limit on a group.
import { readdir, readFile, statfs } from 'node:fs/promises';
import { ignore } from '../../../../protocol/abort.ts';
import type { Sidecar } from '../sidecar.ts';

const POLL_INTERVAL_MS = 2_000;

/** In a sandbox these folders are tmpfs, so their files count as memory. */
const SANDBOX_FOLDERS = ['/', '/tmp', '/dev'];

interface MemoryLimit {
  maxBytes: number;
  isSandbox: boolean;
  onExceeded: () => void;
}

/** Wraps a sidecar so that its memory is polled while it is awake. This needs /proc, so it works only on Linux. */
export function withMemoryLimit(sidecar: Sidecar, { maxBytes, isSandbox, onExceeded }: MemoryLimit): Sidecar {
  const { pid } = sidecar;
  if (process.platform !== 'linux' || pid === undefined) return sidecar;
  const measure = memoryMeter(String(pid), isSandbox);
  let timer: NodeJS.Timeout | undefined;
  let hasExited = false;
  const poll = () => void measure().then((bytes) => bytes > maxBytes && !hasExited && onExceeded(), ignore);
  function watch(): void {
    clearInterval(timer);
    if (!hasExited) timer = setInterval(poll, POLL_INTERVAL_MS).unref();
  }
  watch();
  void sidecar.exited.then(() => {
    hasExited = true;
    clearInterval(timer);
  });
  return {
    ...sidecar,
    suspend: () => sidecar.suspend().then(() => clearInterval(timer)),
    resume: () => sidecar.resume().then(watch),
  };
}

/** Returns an empty string for a process that has just exited. */
const readProc = (pid: string, file: string) => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

function memoryMeter(group: string, isSandbox: boolean): () => Promise<number> {
  let known = new Map<string, boolean>();
  const isMember = async (pid: string) =>
    known.get(pid) ?? (await readProc(pid, 'stat')).split(') ').at(-1)?.split(' ')[2] === group;

  return async () => {
    const living = new Map<string, boolean>();
    for (const name of await readdir('/proc')) if (/^\d+$/.test(name)) living.set(name, await isMember(name));
    known = living;
    const members = [...living.keys()].filter((pid) => living.get(pid));
    const statuses = await Promise.all(members.map((pid) => readProc(pid, 'status')));
    // Chromium's code is shared with every other browser, and is not counted.
    const kilobytes = statuses.join('').match(/(?<=^(RssAnon|VmSwap):\s+)\d+/gm) ?? [];
    const inside = isSandbox && members.find((_, index) => /^NSpid:\s+\d+\s+\d+$/m.test(statuses[index] ?? ''));
    return sum(kilobytes.map(Number)) * 1024 + (inside ? await filesInMemory(inside) : 0);
  };
}

async function filesInMemory(pid: string): Promise<number> {
  const used = async (folder: string) => {
    const stats = await statfs(`/proc/${pid}/root${folder}`).catch(ignore);
    return stats ? (stats.blocks - stats.bfree) * stats.bsize : 0;
  };
  return sum(await Promise.all(SANDBOX_FOLDERS.map(used)));
}
