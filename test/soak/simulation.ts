import { randomInt } from 'node:crypto';
import { expect, test } from 'vitest';
import { newProject } from '../support/host.ts';

test('every rule holds in scenarios from a seed that has not been tried before', async () => {
  const command = ['sim', '--seed', String(randomInt(2 ** 31)), '--runs', '2000'];
  console.log(`porthole ${command.join(' ')}`);
  const { stdout } = await newProject().porthole(...command);
  expect(stdout).toContain('every rule held');
}, 900_000);
