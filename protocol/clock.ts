export interface Clock {
  now(): number;
  /** Returns a function that cancels the timer. */
  after(delayMs: number, fire: () => void): () => void;
}
