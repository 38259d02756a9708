/** What a key holds. One that was never written has revision 0, and an empty value. */
export interface Entry {
  value: string;
  revision: number;
}

/** The fleet's one shared record. All agreement comes from `swap`: a read may be out of date. */
export interface KvStore {
  read(key: string): Promise<Entry>;
  /** Writes only if the key is still at `revision`, and gives its new one. If it rejects, it may have written. */
  compareAndSet(key: string, value: string, revision: number): Promise<number | undefined>;
}
