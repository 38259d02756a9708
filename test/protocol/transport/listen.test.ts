import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listenOnLocalhost } from '../../../protocol/transport/listen.ts';

/** Returns two servers, of which the IPv6 one fails to listen with each of these codes, and then succeeds. */
function serversFailingWith(...codes: string[]) {
  const [ipv4, ipv6] = [createServer(), createServer()];
  onTestFinished(() => void ipv4.close());
  const listen = vi.spyOn(ipv6, 'listen').mockImplementation(() => {
    const code = codes.shift();
    process.nextTick(() =>
      code ? ipv6.emit('error', Object.assign(new Error(code), { code })) : ipv6.emit('listening'),
    );
    return ipv6;
  });
  return { ipv4, ipv6, listen };
}

test('localhost moves on from a port that another program has on ::1', async () => {
  const { ipv4, ipv6, listen } = serversFailingWith('EADDRINUSE');
  const port = await listenOnLocalhost(ipv4, ipv6);
  expect(listen.mock.calls).toEqual([
    [expect.any(Number), '::1'],
    [port, '::1'],
  ]);
  expect(ipv4.address()).toMatchObject({ address: '127.0.0.1', port });
});

test('localhost is IPv4 alone on a machine without IPv6', async () => {
  const { ipv4, ipv6 } = serversFailingWith('EADDRNOTAVAIL');
  const port = await listenOnLocalhost(ipv4, ipv6);
  expect(ipv4.address()).toMatchObject({ port });
});
