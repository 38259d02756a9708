import type { Duplex, Readable } from 'node:stream';
import type { Bytes } from '../../../protocol/agent-files.ts';
import type { AskedIsolation, Isolation } from '../../../protocol/settings.ts';

/** One Chromium, wherever it runs: two kinds of byte stream, a place for files, and its power switch. */
export interface Sidecar {
  /** The DevTools protocol: JSON messages, each ended by a NUL. */
  readonly cdp: Duplex;
  readonly files: SidecarFiles;
  /** The leader of its process group, if Chromium's processes are this machine's. */
  readonly pid?: number;
  /** Settles once every process has gone, with the last thing that Chromium said. */
  readonly exited: Promise<string>;
  /** For a launch with `storage`: the same, as it was when Chromium exited. Ask before `destroy`. */
  storageAtExit?: () => Promise<Buffer>;
  suspend(): Promise<void>;
  resume(): Promise<void>;
  /** Ends every process, frozen or not, and removes every file. It may be called again. */
  destroy(): Promise<void>;
}

/** Paths here are as Chromium sees them. */
export interface SidecarFiles {
  /** Where Chromium can write downloads. */
  readonly downloadFolder: string;
  /** How much it may write there in all. */
  readonly maxDownloadBytes?: number;
  /** A file in `downloadFolder`. */
  readDownload(name: string): Promise<Readable>;
  /** Stores a file under its base name, where Chromium can read it, and gives its path. */
  putUpload(name: string, bytes: Bytes): Promise<string>;
}

export interface Launch {
  /** Names whatever the sidecar keeps on disk, so that `sweep` can find it after a crash. */
  id: string;
  isolation: Isolation;
  /** The workspace whose sign-ins it starts with, and keeps. Without one, nothing of it outlives it. */
  keptProfile?: string;
  /** The packed localStorage and IndexedDB to start with. */
  storage?: Buffer;
  /** Takes each connection that Chromium makes to its SOCKS5 proxy. */
  onConnection: (socket: Duplex) => void;
  /** It holds more memory than it may. A VM never does, as it has no more. */
  onOutOfMemory?: () => void;
  /** The SHA-256 of the one key whose certificates Chromium accepts for any name, in base64. */
  trustedKey?: string;
  signal: AbortSignal;
}

export interface Sidecars {
  /** How many this machine has room for. */
  readonly maxBrowsers?: number;
  /** What `asked` comes to on this machine. One that is asked for by name is given back as it is, never weakened. */
  resolve(asked: AskedIsolation): Promise<Isolation>;
  launch(launch: Launch): Promise<Sidecar>;
  /** Removes what the sidecar with this id, started by an earlier host, left behind. */
  sweep(id: string): Promise<void>;
}
