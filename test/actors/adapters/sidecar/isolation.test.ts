// @module-tag linux
import { expect, test } from 'vitest';
import { NOTHING_IN_REACH, reachFromInside } from '../../../support/isolation-probe.ts';

test("from inside the sandbox, the host's files, ports, processes and network are out of reach", async () => {
  expect(await reachFromInside('sandbox')).toEqual(NOTHING_IN_REACH);
});

test('with process isolation, the same probe reaches the host', async () => {
  expect(await reachFromInside('process')).toMatchObject({
    home: true,
    otherWorkspace: true,
    hostPort: true,
    hostProcess: true,
  });
});
