import type { Duplex, Readable } from 'node:stream';
import type { Bytes } from '../../../protocol/agent-files.ts';
import type { AskedIsolation, Isolation } from '../../../protocol/settings.ts';
import type { Script } from '../programs/fonts.ts';
import type { UserAgent } from './user-agent.ts';

/** One isolated Chromium, wherever it runs: its CDP pipe, its files, and control of its lifecycle. */
export interface Sidecar {
  /** The DevTools protocol: JSON messages, each ended by a NUL. */
  readonly cdp: Duplex;
  readonly files: SidecarFiles;
  readonly traits?: BrowserTraits;
  /** The leader of the process group, if Chromium runs directly on this machine. */
  readonly pid?: number;
  /** Resolves once every process has exited, with the exit status and the tail of stderr. */
  readonly exited: Promise<string>;
  /** The last lines that Chromium has printed, for when it does not answer. */
  lastOutput?: () => string;
  /** Returns the packed storage as Chromium left it when it closed. Call this before `destroy`. */
  storageAtExit?: () => Promise<Buffer>;
  /** For a launch with `storage`: runs `snapshotStorage` on the live profile. One at a time, and not while suspended. */
  storageSnapshot?: (knownStamp: string) => Promise<Buffer>;
  /** For a launch with no `keptProfile`: closes Chromium, and saves its sign-ins as those of this workspace. */
  keepSignInsAs?: (workspace: string) => Promise<void>;
  suspend(): Promise<void>;
  resume(): Promise<void>;
  /** Kills every process, suspended or not, and removes every file. Idempotent. */
  destroy(): Promise<void>;
}

/** What the driver cannot learn from Chromium itself. */
export interface BrowserTraits {
  /** The user agent that Chromium was started with. Undefined if its version is unknown. */
  userAgent?: UserAgent;
  /** It reads this machine's enterprise policies, which win over its flags. */
  mayBeManaged?: boolean;
  /** The scripts that have no font, and the arguments of the `porthole` command that installs them. */
  fonts?: { missingScripts(): Promise<Script[]>; installArguments: string };
}

/** Paths here are as Chromium sees them. */
export interface SidecarFiles {
  /** Where Chromium can write downloads. */
  readonly downloadFolder: string;
  /** The limit on the total size of downloads. */
  readonly maxDownloadBytes?: number;
  /** The room that is left in `downloadFolder`, where the host can see that. */
  readonly freeBytes?: () => number | undefined;
  /** Opens a file in `downloadFolder`. */
  readDownload(name: string): Promise<Readable>;
  /**
   * Stores a file under its base name where Chromium can read it, and returns its path. Files with the same `folder`, a
   * relative path that the caller has checked, are stored together. `modifiedAt` is in milliseconds since 1970.
   */
  putUpload(name: string, bytes: Bytes, folder?: string, modifiedAt?: number): Promise<string>;
}

export interface Launch {
  /** Names the sidecar's files on disk, so that `sweep` can find them after a crash. */
  id: string;
  isolation: Isolation;
  /** The workspace whose sign-ins are loaded and saved. If undefined, the browser leaves nothing behind. */
  keptProfile?: string;
  /** The packed localStorage and IndexedDB to start with. */
  storage?: Buffer;
  /** Called with each connection that Chromium makes to its SOCKS5 proxy. */
  onConnection: (socket: Duplex) => void;
  /** Called when the browser exceeds its memory limit. Never called for a VM, whose memory is fixed. */
  onOutOfMemory?: () => void;
  /** The SHA-256 of the one key whose certificates Chromium accepts for any name, in base64. */
  trustedKey?: string;
  /** Certificate authorities to trust besides Chromium's own, as DER in base64. */
  extraRoots?: string[];
  /** Replaces the headless user agent. */
  userAgent?: string;
  signal: AbortSignal;
}

export interface Sidecars {
  /** How many browsers may run at once. */
  readonly maxBrowsers?: number;
  /**
   * Resolves `auto` to the strongest isolation that works here. Any other value is returned unchanged, never weakened.
   * Where `process` would have no sandbox at all, `auto` takes it only if `allowsNoSandbox`, and otherwise no launch works.
   */
  resolve(asked: AskedIsolation, allowsNoSandbox?: boolean): Promise<Isolation>;
  /** Why `auto` falls back to `process`, if it does. Completes "because ...". */
  fallbackReason?: () => string | undefined;
  launch(launch: Launch): Promise<Sidecar>;
  /** Removes the files of a sidecar that an earlier host started. */
  sweep(id: string): Promise<void>;
}
