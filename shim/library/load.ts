// Built as `dist/index.js`. The library's code is in the command's bundle, as both are mostly the host. That is one file,
// read here once, so that an app's running host needs nothing more from dist/, which an upgrade replaces.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import type * as library from './index.ts';

type Bundle = (require: NodeJS.Require, url: string, isLibrary: true) => typeof library;

const filename = fileURLToPath(new URL('./command.js', import.meta.url));
const load = runInThisContext(readFileSync(filename, 'utf8'), { filename }) as Bundle;

export const { connectHost, createHost, PortholeError, replayJournal, ToolError } = load(
  createRequire(import.meta.url),
  import.meta.url,
  true,
);
