import type { Notices } from './notices.ts';
import type { GatewayConnection } from './gateway-connection.ts';
import type { Shortcut } from './shortcuts.ts';

/** The panel's services, which each of its parts receives. */
export interface Shell {
  readonly gateway: GatewayConnection;
  readonly notices: Notices;
  /** Draws the panel again, and resolves when that is done. */
  redraw(): Promise<unknown>;
  find(selector: string): HTMLElement | null;
  /** The element of the panel that has the focus. */
  focused(): Element | null;
  focusPage(): void;
  /** Runs a shortcut's action. */
  perform(shortcut: Shortcut): void;
}
