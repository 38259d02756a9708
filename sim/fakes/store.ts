import type { JournalStore } from '../../actors/runtime/journal/journal.ts';

/** The storage that survives a host's restart. */
export interface Disk {
  /** Each actor's records. The most recently written history is last. */
  histories: Map<string, string[]>;
  isFull: boolean;
}

export const emptyDisk = (): Disk => ({ histories: new Map(), isFull: false });

/** The journal's streams in memory. */
export class MemoryStore implements JournalStore {
  readonly activity = new Map<string, string[]>();

  constructor(public disk = emptyDisk()) {}

  append(actor: string, line: string, cut: boolean): Promise<void> {
    const { histories, isFull } = this.disk;
    if (isFull) return Promise.reject(new Error('The disk is full'));
    const history = (!cut && histories.get(actor)) || [];
    history.push(line);
    histories.delete(actor);
    histories.set(actor, history);
    return Promise.resolve();
  }

  drop(actor: string): Promise<void> {
    this.disk.histories.delete(actor);
    return Promise.resolve();
  }

  latest(): Promise<string[]> {
    return Promise.resolve([...this.disk.histories.values()].flatMap((history) => history.slice(-1)));
  }

  history(actor: string): Promise<string[]> {
    return Promise.resolve([...(this.disk.histories.get(actor) ?? [])]);
  }

  appendActivity(workspace: string, line: string): Promise<void> {
    this.activity.set(workspace, [...(this.activity.get(workspace) ?? []), line]);
    return Promise.resolve();
  }

  purgeActivity(workspace: string): Promise<void> {
    this.activity.delete(workspace);
    return Promise.resolve();
  }

  /** Discards whatever a killed host still writes. */
  kill(): void {
    this.disk = emptyDisk();
  }
}
