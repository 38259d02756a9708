import { expect, test } from 'vitest';
import { NOTHING_IN_REACH, reachFromInside } from '../../../support/walls.ts';

test("from inside the sandbox, the host's files, ports, processes and network are out of reach", async () => {
  expect(await reachFromInside('sandbox')).toEqual(NOTHING_IN_REACH);
});

test('process isolation has no such walls', async () => {
  expect(await reachFromInside('process')).toMatchObject({
    home: true,
    otherWorkspace: true,
    hostPort: true,
    hostProcess: true,
  });
});
