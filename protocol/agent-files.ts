/** Bytes on their way somewhere. */
export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/**
 * The files on an agent's side. Only its shim opens a path that the agent names, and it refuses one outside the
 * workspace folder with `BLOCKED_BY_POLICY`.
 */
export interface AgentFiles {
  /** `path` in the result is relative to the workspace folder, with forward slashes. */
  read(path: string): Promise<{ path: string; bytes: AsyncIterable<Uint8Array> }>;
  /** Gives the absolute path that was written. */
  save(path: string, bytes: Bytes): Promise<string>;
  /** Puts a file in the agent's private downloads folder, under a name that is free, and gives its absolute path. */
  keepDownload(name: string, bytes: Bytes): Promise<string>;
}
