// @module-tag posix
// Sockets in a folder of their own stand in for Windows' named pipes. On Windows, every test of a host uses real ones.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { claimControlSocket, dialControlSocket, runFolder } from '../../../protocol/client/control-socket.ts';
import { putFile, scratchFolder } from '../../support/files.ts';

function windows() {
  const [home, pipes] = [scratchFolder(), `${mkdtempSync('/tmp/pipes-')}/`];
  onTestFinished(() => rm(pipes, { recursive: true }));
  const serverOf = (name) => {
    const server = createServer((socket) => socket.on('error', () => socket.destroy()).end(name));
    onTestFinished(() => void server.close());
    return server;
  };
  const whoAnswers = () => dialControlSocket(home, pipes).then((socket) => socket && text(socket));
  return { home, pipes, serverOf, whoAnswers, claim: (server) => claimControlSocket(home, server, pipes) };
}

test('of hosts that start together, one gets the pipe', async () => {
  const { serverOf, claim, whoAnswers } = windows();
  const claimed = await Promise.all(['0', '1', '2'].map((name) => claim(serverOf(name))));
  expect(claimed.filter(Boolean)).toHaveLength(1);
  expect(await whoAnswers()).toBe(String(claimed.indexOf(true)));
});

test('whoever takes the name of a closed host is not dialled, and does not keep the next host out', async () => {
  const { pipes, serverOf, claim, whoAnswers } = windows();
  const first = serverOf('first');
  await claim(first);
  const [name] = readdirSync(pipes);
  await once(first.close(), 'close');
  await once(serverOf('stranger').listen(pipes + name), 'listening');
  expect(await whoAnswers()).toBeUndefined();
  expect([await claim(serverOf('next')), await whoAnswers()]).toEqual([true, 'next']);
});

test('nor is whoever takes the name of a host that was killed', async () => {
  const { home, pipes, serverOf, whoAnswers } = windows();
  putFile(join(runFolder(home), 'door-1'), `${spawnSync('true').pid} left`);
  await once(serverOf('stranger').listen(`${pipes}left`), 'listening');
  expect(await whoAnswers()).toBeUndefined();
});
