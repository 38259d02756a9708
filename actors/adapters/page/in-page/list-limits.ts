export const MAX_ROWS = 50_000;

/** A list that loads more at its end this many times is taken to be endless. */
export const MAX_LOADS = 100;
