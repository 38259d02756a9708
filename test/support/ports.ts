import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';

let last = 0;

/**
 * For a program that must be told its port. These lie below the range from which the system hands ports out, and each
 * test process has a block of its own.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = 20_000 + (process.pid % 100) * 100 + (last++ % 100);
    const probe = createServer().listen(port, '127.0.0.1');
    const isFree = await once(probe, 'listening').then(
      () => true,
      () => false,
    );
    if (!isFree) continue;
    await once(probe.close(), 'close');
    return port;
  }
}

function certificate(folder: string, name: string, ...more: string[]) {
  const [cert, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
  const kind = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2', '-subj', `/CN=${name}`];
  execFileSync('openssl', ['req', '-x509', ...kind, ...more, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { cert, key };
}

/** A self-signed certificate for loopback, and its key. */
export const loopbackCertificate = (folder: string) =>
  certificate(folder, 'localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1');

/** A certificate and key for `host`, and the file of the private authority that signed it. */
export function companyCertificate(folder: string, host: string) {
  const root = certificate(folder, 'company');
  const uses = ['-addext', `subjectAltName=DNS:${host}`, '-addext', 'basicConstraints=CA:FALSE'];
  const { cert, key } = certificate(folder, host, '-CA', root.cert, '-CAkey', root.key, ...uses);
  return { authority: root.cert, cert: readFileSync(cert), key: readFileSync(key) };
}
