import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { duplexPair } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { certificateFor } from '../../../../actors/adapters/egress/certificate.ts';
import { matchingPattern } from '../../../../actors/adapters/egress/host-list.ts';
import { requestReader } from '../../../../actors/adapters/egress/request-reader.ts';
import { readRequest } from '../../../../actors/adapters/egress/socks.ts';
import { parseHostPattern } from '../../../../protocol/host-pattern.ts';
import { cutAt, cuts, SEEDED } from '../../../support/chunks.ts';

const DECOY = 'GET /decoy HTTP/1.1\r\nOrigin: http://localhost\r\n\r\n';
const request = fc.record({
  path: fc.webPath().map((path) => path || '/'),
  body: fc.oneof(fc.uint8Array().map(Buffer.from), fc.constant(Buffer.from(DECOY))),
});

test('requests are found however they are chunked, no byte changes, and a body is never taken for a request', () => {
  fc.assert(
    fc.property(fc.array(request), cuts, (requests, at) => {
      const heads = requests.map(({ path, body }) => `POST ${path} HTTP/1.1\r\nContent-Length: ${body.length}\r\n\r\n`);
      const sent = Buffer.concat(requests.flatMap(({ body }, n) => [Buffer.from(heads[n]), body]));
      const segments = cutAt(sent, at).flatMap(requestReader());
      expect(Buffer.concat(segments.map(({ bytes }) => bytes))).toEqual(sent);
      expect(segments.flatMap(({ head }) => head?.path ?? [])).toEqual(requests.map(({ path }) => path));
    }),
    SEEDED,
  );
});

test('no byte passes before a whole request head has', () => {
  fc.assert(
    fc.property(fc.uint8Array(), (junk) => {
      const read = () => requestReader()(Buffer.concat([Buffer.of(0), junk, Buffer.from(`\r\n\r\n${DECOY}`)]));
      expect(read).toThrow(/only HTTP/);
    }),
    SEEDED,
  );
});

test.each([
  'Transfer-Encoding: chunked\r\n\r\n',
  'Content-Length: 1\r\nContent-Length: 2\r\n\r\n',
  'Content-Length: -1\r\n\r\n',
  'X'.repeat(300_000),
])('a request whose end is not certain is refused (%#)', (rest) => {
  expect(() => requestReader()(Buffer.from(`POST / HTTP/1.1\r\n${rest}`))).toThrow(/length|too many/);
});

function askSocks(host, port, at) {
  const [ours, theirs] = duplexPair();
  const bytes = Buffer.concat([
    Buffer.of(5, 1, 0, 5, 1, 0, 3, host.length),
    Buffer.from(host),
    Buffer.of(port >> 8, port),
  ]);
  const asked = readRequest(ours, AbortSignal.timeout(20_000));
  for (const chunk of cutAt(bytes, at)) theirs.write(chunk);
  return asked;
}

test('a SOCKS request is read however it is chunked', async () => {
  const port = fc.integer({ min: 1, max: 65_535 });
  const host = fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6());
  await fc.assert(
    fc.asyncProperty(host, port, cuts, async (name, number, at) => {
      expect(await askSocks(name, number, at)).toEqual({ host: name.toLowerCase(), port: number });
    }),
    SEEDED,
  );
  await expect(askSocks('a\r\nb', 80, [])).rejects.toThrow('not the name of a host');
});

test('any text is either no host pattern, or one that can be matched', () => {
  const piece = fc.constantFrom(
    '*',
    '*.',
    '.',
    ':',
    '::',
    '/',
    '[',
    ']',
    '8',
    '300',
    'a',
    'fd00',
    '10.0.0.0',
    ' ',
    '%',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()), (segments, host) => {
      const text = segments.join('');
      expect(parseHostPattern(text) ? [text, undefined] : [undefined]).toContain(
        matchingPattern([text], { host, port: 8 }),
      );
    }),
    { ...SEEDED, numRuns: 2_000 },
  );
});

test.each(['', 'https://a.example', 'a.example/path', '*a.example', '10.0.0.0/33', 'a.example:0', '*.10.0.0.1', 'a b'])(
  '%j is no host pattern',
  (text) => expect(parseHostPattern(text)).toBeUndefined(),
);

test("the proxy's certificate is valid X.509, signed by its own key", () => {
  const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const certificate = new X509Certificate(certificateFor(pair));
  expect(certificate.verify(pair.publicKey)).toBe(true);
  expect(Date.parse(certificate.validTo)).toBeGreaterThan(Date.now());
});
