import type { WorkspaceModel } from '../../machines/projections/workspace-model.ts';
import { RouteTable } from './route-table.ts';

/** Each session's `browser_route` rules. They are kept outside the browser, so they precede it and outlast it. */
export class Routes {
  readonly #bySession = new Map<string, RouteTable>();

  constructor(private readonly model: () => WorkspaceModel) {}

  of(session: string): RouteTable {
    const isPresent = () => {
      const { connections = 0, durable = false } = this.model().sessions[session] ?? {};
      return connections > 0 || durable;
    };
    const table = this.#bySession.get(session) ?? new RouteTable(isPresent);
    this.#bySession.set(session, table);
    return table;
  }

  /** The rules of the session that owns a tab. A tab that the person opened has no owner. */
  readonly ofTab = (tab: string): RouteTable | undefined => {
    const owner = this.model().tabs.find(({ id }) => id === tab)?.owner;
    return owner ? this.of(owner) : undefined;
  };

  forget(session: string): void {
    this.#bySession.get(session)?.remove();
    this.#bySession.delete(session);
  }
}
