import { createRequire } from 'node:module';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheFolder } from '../../protocol/config/home.ts';
import { compileCached } from './code-cache.ts';

/** By this time a server has usually compiled what its first calls need, and V8 has not yet discarded that bytecode. */
const SAVE_AFTER_MS = 10_000;

/** A shorter run adds little to an existing cache, and serializing one would slow it noticeably. */
const MIN_UPTIME_S = 1;

/** Runs the bundle of `main.ts`, with V8's code cache from earlier runs. */
export function runCommand(command: string | undefined): void {
  const bundle = fileURLToPath(new URL('./command.js', import.meta.url));
  const role = command === 'mcp' || command === 'host' ? command : 'other';
  const cacheFile = join(cacheFolder(), 'code', `${role}-node${parseInt(process.versions.node)}`);
  const { script, wasCached, save } = compileCached(readFileSync(bundle), bundle, cacheFile);

  function saveOnce(): void {
    process.off('exit', saveOnce);
    if (!wasCached || process.uptime() > MIN_UPTIME_S) save();
  }
  process.on('exit', saveOnce);
  setTimeout(saveOnce, SAVE_AFTER_MS).unref();

  const run = script.runInThisContext() as (require: NodeJS.Require, url: string) => void;
  run(createRequire(import.meta.url), import.meta.url);
}
