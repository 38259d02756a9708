import { afterAll, beforeAll, onTestFinished } from 'vitest';

let sharedCleanUps;

/** Runs `cleanUp` when the test ends or, if called within `sharedSetUp`, when its suite ends. */
export const cleanUpLater = (cleanUp) => (sharedCleanUps ? sharedCleanUps.push(cleanUp) : onTestFinished(cleanUp));

/** Runs `setUp` once for a suite. Returns an object that has the members of its result from then on. */
export function sharedSetUp(setUp) {
  const [shared, cleanUps] = [{}, []];
  beforeAll(async () => {
    sharedCleanUps = cleanUps;
    try {
      Object.assign(shared, await setUp());
    } finally {
      sharedCleanUps = undefined;
    }
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });
  return shared;
}
