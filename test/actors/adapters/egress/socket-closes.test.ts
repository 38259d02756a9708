import { expect, test } from 'vitest';
import { SocketCloses } from '../../../../actors/adapters/egress/socket-closes.ts';

const HEAD = Buffer.from('HTTP/1.1 101 Switching Protocols\r\n\r\n');
const LONG_FRAME = Buffer.concat([Buffer.from([0x82, 126, 1, 0]), Buffer.alloc(256, 0x88)]);
const CLOSE_FRAME = Buffer.from([0x88, 4, 0x11, 0x31, ...Buffer.from('no')]);

test.each([1, 7, 1_000])("a server's close frame is found in chunks of %i bytes", (size) => {
  const closes = new SocketCloses();
  const { fromServer } = closes.tap('key');
  const bytes = Buffer.concat([HEAD, LONG_FRAME, CLOSE_FRAME]);
  for (let at = 0; at < bytes.length; at += size) fromServer(bytes.subarray(at, at + size));
  expect(closes.find('key')).toEqual({ code: 4401, reason: 'no', isByPage: false });
});

test("the page's masked close frame wins over the server's answer", () => {
  const closes = new SocketCloses();
  const { fromPage, fromServer } = closes.tap('key');
  fromPage(Buffer.from([0x88, 0x82, 1, 2, 3, 4, 0x03 ^ 1, 0xe8 ^ 2]));
  fromServer(Buffer.concat([HEAD, CLOSE_FRAME]));
  expect(closes.find('key')).toEqual({ code: 1000, reason: '', isByPage: true });
});

test('a socket without a close frame closed abnormally', () => {
  const closes = new SocketCloses();
  closes.tap('key').fromServer(HEAD);
  expect(closes.find('key')?.code).toBe(1006);
});
