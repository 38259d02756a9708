import { Listeners } from '../runtime/listeners.ts';

const MAX_CLOSED_TABS = 25;

/** Enough to open a tab's address again. Its history and its form data are not kept. */
interface ClosedTab {
  url: string;
  user: string | undefined;
  index: number;
}

/** The order in which panels show the tabs, and the tabs that the person closed. In memory, until the browser goes. */
export class TabStrip {
  readonly #changes = new Listeners();
  readonly watch = this.#changes.watch;
  #arranged: string[] = [];
  #closed: ClosedTab[] = [];

  /** `openTabs` returns the tabs in the order of their opening. */
  constructor(private readonly openTabs: () => { id: string }[]) {}

  /** Tab ids, from the left. A new tab comes last. */
  get order(): string[] {
    const open = this.openTabs().map(({ id }) => id);
    return [...new Set([...this.#arranged.filter((id) => open.includes(id)), ...open])];
  }

  get hasClosedTab(): boolean {
    return this.#closed.length > 0;
  }

  move(tab: string, index: number): void {
    this.#arranged = this.order.filter((id) => id !== tab).toSpliced(index, 0, tab);
    this.#changes.emit();
  }

  /** Only a web page is kept. */
  noteClosed(tab: ClosedTab): void {
    if (/^https?:/.test(tab.url)) this.#closed = [...this.#closed, tab].slice(-MAX_CLOSED_TABS);
    this.#changes.emit();
  }

  takeLastClosed(): ClosedTab | undefined {
    const tab = this.#closed.pop();
    this.#changes.emit();
    return tab;
  }

  clear(): void {
    [this.#arranged, this.#closed] = [[], []];
    this.#changes.emit();
  }
}
