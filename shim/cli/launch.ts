#!/usr/bin/env node
// This is `dist/porthole.js`. It runs `main.ts`, which is bundled beside it, from V8's cache of earlier runs.
import { createRequire } from 'node:module';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheFolder } from '../../protocol/config/home.ts';
import { compileCached } from './code-cache.ts';
import { startHostAhead } from './head-start.ts';
import { optimizeLater, withUsualFlags } from './optimizer.ts';

/** By then a server has usually done its first work, and V8 has not yet dropped the code of its start. */
const SAVE_AFTER_MS = 10_000;

/** A shorter run has little to add to a cache, and would feel the time that it takes to find that out. */
const MIN_UPTIME_S = 1;

await startHostAhead(process.argv.slice(2));

const bundle = fileURLToPath(new URL('./command.js', import.meta.url));
const role = ['mcp', 'host'].find((command) => command === process.argv[2]) ?? 'other';
const cacheFile = join(cacheFolder(), 'code', `${role}-node${parseInt(process.versions.node)}`);
const { script, wasCached, save } = compileCached(readFileSync(bundle), bundle, cacheFile);

function saveOnce(): void {
  process.off('exit', saveOnce);
  if (!wasCached || process.uptime() > MIN_UPTIME_S) withUsualFlags(save);
}
process.on('exit', saveOnce);
setTimeout(saveOnce, SAVE_AFTER_MS).unref();

const run = script.runInThisContext() as (require: NodeJS.Require, url: string) => void;
run(createRequire(import.meta.url), import.meta.url);
if (role !== 'other') setTimeout(optimizeLater).unref();
