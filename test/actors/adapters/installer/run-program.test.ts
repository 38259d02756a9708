// @module-tag posix
import { expect, test } from 'vitest';
import { runProgram } from '../../../../actors/adapters/installer/run-program.ts';

const shell = (script: string, timeoutMs = 30_000) => runProgram(['sh', '-c', script], { env: process.env, timeoutMs });

test('a failure quotes the end of the output', async () => {
  await expect(shell('seq 100000; exit 3')).rejects.toThrow('sh ended with 3: 99997 / 99998 / 99999 / 100000');
});

test('a program that never ends times out', async () => {
  await expect(shell('exec tail -f /dev/null', 50)).rejects.toThrow('did not finish');
});

test('a child that keeps the output open does not hold up the result', async () => {
  const pid = Number(await shell('sleep 600 & echo $!'));
  expect(process.kill(pid)).toBe(true);
});
