// The minimal X.509 certificate (RFC 5280) that Chromium accepts for a trusted key. Node has no API to create one.
import { randomBytes, sign, type KeyPairKeyObjectResult } from 'node:crypto';

const DAY_MS = 24 * 60 * 60_000;
export const STAND_IN_NAME = 'Porthole (stands in for the local server)';

const hex = (digits: string) => Buffer.from(digits, 'hex');
const ECDSA_WITH_SHA256 = hex('300a06082a8648ce3d040302');
const COMMON_NAME = hex('0603550403');
const VERSION_3 = hex('a003020102');

function der(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), body]);
}

const sequence = (...parts: Uint8Array[]) => der(0x30, ...parts);
const utcTime = (ms: number) => der(0x17, Buffer.from(new Date(ms).toISOString().replace(/^..|[-:T]|\.\d+/g, '')));

/** A self-signed certificate for an ECDSA key, as PEM. */
export function certificateFor({ publicKey, privateKey }: KeyPairKeyObjectResult, subject = STAND_IN_NAME): string {
  const name = sequence(der(0x31, sequence(COMMON_NAME, der(0x0c, Buffer.from(subject)))));
  const contents = sequence(
    VERSION_3,
    der(0x02, Buffer.of(1), randomBytes(8)),
    ECDSA_WITH_SHA256,
    name,
    sequence(utcTime(Date.now() - DAY_MS), utcTime(Date.now() + 90 * DAY_MS)),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
  );
  const signature = der(0x03, Buffer.of(0), sign('sha256', contents, privateKey));
  const lines = sequence(contents, ECDSA_WITH_SHA256, signature)
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}
