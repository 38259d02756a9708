import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'nats';
import { expect, test } from 'vitest';
import { startBroker } from '../../../actors/host/broker/broker.ts';
import { runFolder } from '../../../protocol/client/control-socket.ts';
import { connectNats } from '../../../protocol/transport/nats-bus.ts';
import { realBroker } from '../../support/broker.ts';
import { putProgram, scratchFolder } from '../../support/files.ts';

test('a new workspace is admitted with no restart of nats-server, and nobody without a password', async () => {
  const { server, nats } = await realBroker();
  const before = nats.info.server_id;
  const joined = await connectNats(await server.credentialFor('agent', 'w1'));
  expect(joined.info.server_id).toBe(before);
  await joined.close();
  await expect(connect({ servers: `127.0.0.1:${server.port}` })).rejects.toThrow('Authorization Violation');
});

test('on Windows, a nats-server that cannot be asked to reload is refused', { tags: 'posix' }, async () => {
  const home = scratchFolder();
  mkdirSync(runFolder(home));
  const program = putProgram(join(home, 'nats-server'), 'echo nats-server: v2.9.10');
  await expect(startBroker({ home, program, platform: 'win32', report() {} })).rejects.toThrow(
    /2\.9\.10.*needs 2\.10\.2/,
  );
});
