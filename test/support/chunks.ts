import fc from 'fast-check';

export const SEEDED = { seed: 20_260_101, numRuns: 200 };

/** Where a stream may be cut, as shares of its length. */
export const cuts = fc.array(fc.integer({ min: 0, max: 1_000 }), { maxLength: 12 });

export function cutAt(bytes, shares) {
  const ends = [
    ...shares.map((share) => Math.floor((bytes.length * share) / 1_000)).sort((a, b) => a - b),
    bytes.length,
  ];
  return ends.map((end, n) => bytes.subarray(ends[n - 1] ?? 0, end)).filter((chunk) => chunk.length > 0);
}
