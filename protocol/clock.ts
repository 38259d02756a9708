export interface Clock {
  now(): number;
  /** Gives a function that cancels the timer. */
  after(delayMs: number, fire: () => void): () => void;
}
