// Runs beside Chromium, in the same isolation. `unpack` reads the kept storage from stdin. `pack` and `snapshot` write
// to stdout, and a snapshot is preceded by its length, as four big-endian bytes.
import { readFileSync } from 'node:fs';
import { field, packStorage, snapshotStorage, unpackStorage } from './storage-files.ts';

const [, mode, profile = '', knownStamp = ''] = process.argv;
if (mode === 'unpack') unpackStorage(readFileSync(0), profile);
else if (mode === 'pack') process.stdout.write(packStorage(profile));
else process.stdout.write(Buffer.concat(field(snapshotStorage(profile, knownStamp))));
