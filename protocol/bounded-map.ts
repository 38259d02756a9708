/** A Map that holds at most `maxSize` entries, and evicts the one that was set longest ago to make room. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  constructor(readonly maxSize: number) {
    super();
  }

  /** Setting a key again makes it the newest. */
  override set(key: Key, value: Value): this {
    this.delete(key);
    super.set(key, value);
    for (const oldest of this.keys()) {
      if (this.size <= this.maxSize) break;
      this.delete(oldest);
    }
    return this;
  }
}
