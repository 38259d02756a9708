import type { Notices } from './notices.ts';
import type { Link } from './gateway-connection.ts';
import type { Shortcut } from './shortcuts.ts';

/** What each part of the panel may ask of the whole. */
export interface Shell {
  readonly link: Link;
  readonly notices: Notices;
  /** Draws the panel again, and resolves when that is done. */
  redraw(): Promise<unknown>;
  find(selector: string): HTMLElement | null;
  /** The element of the panel that has the focus. */
  focused(): Element | null;
  focusPage(): void;
  /** Does what that shortcut does. */
  perform(shortcut: Shortcut): void;
}
