import type { SidecarFiles } from '../../sidecar/sidecar.ts';
import type { BrowserOwner } from '../driver.ts';
import type { Refs } from '../frames/refs.ts';
import type { Screen } from './emulation.ts';

/** What the tabs of one browser share. This is all that a tool gets of the browser: no other tab, and no root session. */
export interface BrowserServices {
  readonly refs: Refs;
  readonly screen: Screen;
  readonly clipboard: {
    read(): Promise<string>;
    write(text: string): Promise<void>;
    readonly lastWritten: string | undefined;
  };
  readonly files: Pick<SidecarFiles, 'putUpload'>;
  readonly isOwnBrowser: boolean;
  /** Aborts when the connection to the browser has closed. */
  readonly ended: AbortSignal;
  readonly fetch: BrowserOwner['fetch'];
  readonly maskSecrets: BrowserOwner['maskSecrets'];
  /** The id of the tab that holds a frame. */
  tabIdOf(frameId: string): string | undefined;
}
