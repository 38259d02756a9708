/** A stream of byte chunks. */
export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/**
 * The files on an agent's side. Only its shim opens a path that the agent names, and it refuses one outside the
 * workspace folder with `BLOCKED_BY_POLICY`.
 */
export interface AgentFiles {
  /** `path` in the result is relative to the workspace folder, with forward slashes. */
  read(path: string): Promise<{ path: string; bytes: AsyncIterable<Uint8Array> }>;
  /** Returns the absolute path that was written. */
  save(path: string, bytes: Bytes): Promise<string>;
  /** Saves a file in the agent's private downloads folder, under an unused name, and returns its absolute path. */
  keepDownload(name: string, bytes: Bytes): Promise<string>;
}
