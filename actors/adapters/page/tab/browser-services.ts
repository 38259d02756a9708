import type { EnteredSecrets } from '../../../../protocol/redaction/entered-secrets.ts';
import type { BrowserTraits, SidecarFiles } from '../../sidecar/sidecar.ts';
import type { BrowserOwner } from '../driver.ts';
import type { Refs } from '../frames/refs.ts';
import type { Screen } from './emulation.ts';
import type { SitePermissions } from './site-permissions.ts';

/** What the tabs of one browser share. This is all that a tool gets of the browser: no other tab, and no root session. */
export interface BrowserServices {
  readonly refs: Refs;
  readonly screen: Screen;
  readonly permissions: SitePermissions;
  readonly clipboard: {
    read(): Promise<string>;
    write(text: string): Promise<void>;
    readonly lastWritten: string | undefined;
    conceal(secret: string): void;
    readForPerson(): Promise<string>;
    readonly concealing: Promise<unknown> | undefined;
  };
  /** What the person has entered in secret fields. The browser's owner is told of each entry. */
  readonly secrets: Pick<EnteredSecrets, 'enter' | 'values'>;
  readonly files: Pick<SidecarFiles, 'putUpload'>;
  readonly traits: BrowserTraits;
  readonly isOwnBrowser: boolean;
  /** Aborts when the connection to the browser has closed. */
  readonly ended: AbortSignal;
  readonly fetch: BrowserOwner['fetch'];
  readonly maskSecrets: BrowserOwner['maskSecrets'];
  readonly serverTls: NonNullable<BrowserOwner['serverTls']>;
  /** The id of the tab that holds a frame. */
  tabIdOf(frameId: string): string | undefined;
}
