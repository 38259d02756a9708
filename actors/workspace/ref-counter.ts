import type { Workspace } from './workspace.ts';

/** Refs are reserved in the journal this many at a time, so that a later host starts above all that were given out. */
const REFS_PER_RESERVATION = 500;

/** Numbers a workspace's element refs, so that none is given out twice. */
export class RefCounter {
  constructor(
    private readonly workspace: Pick<Workspace, 'model' | 'record'>,
    private last: number,
  ) {}

  next(): number {
    this.last += 1;
    if (this.last > this.workspace.model.refsReserved) {
      this.workspace.record({ type: 'refs.reserved', upTo: this.last + REFS_PER_RESERVATION - 1 });
    }
    return this.last;
  }

  /** A session may remember a higher reservation than the journal does. */
  skipTo(reserved: number): void {
    if (reserved <= this.workspace.model.refsReserved) return;
    this.last = reserved;
    this.workspace.record({ type: 'refs.reserved', upTo: reserved });
  }
}
