import { ownCommand } from '../../../protocol/config/own-command.ts';
import type { JournalStatus } from '../../../protocol/status.ts';

interface Problem {
  detail: string;
  fix: string;
}

export function journalProblems({ storage, damaged }: JournalStatus): Problem[] {
  const inMemory = {
    detail: 'The journal is kept in memory, as its disk is or was full or failing. Calls work as usual.',
    fix: `Make room on that disk. The next host then writes there again; to end this one and its browsers, run: ${ownCommand('stop')}`,
  };
  const setAside = {
    detail: `A damaged journal was set aside as ${damaged}. What could be read was kept.`,
    fix: 'Check the disk, and delete that folder.',
  };
  return [...(storage === 'memory' ? [inMemory] : []), ...(damaged ? [setAside] : [])];
}
