// Runs inside the sandbox: before Chromium, to unpack the kept storage from stdin, and after it, to pack it to stdout.
import { readFileSync } from 'node:fs';
import { packStorage, unpackStorage } from '../storage-files.ts';

const [, mode, profile = ''] = process.argv;
if (mode === 'unpack') unpackStorage(readFileSync(0), profile);
else process.stdout.write(packStorage(profile));
