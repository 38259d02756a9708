/** A key's value and revision. A key that was never written has revision 0 and an empty value. */
export interface Entry {
  value: string;
  revision: number;
}

/** The fleet's only shared state. All consensus comes from `compareAndSet`: a read may be stale. */
export interface KvStore {
  read(key: string): Promise<Entry>;
  /** Writes only if the key is at `revision`, and returns the new one, or undefined on a conflict. A rejected call may have written. */
  compareAndSet(key: string, value: string, revision: number): Promise<number | undefined>;
}
