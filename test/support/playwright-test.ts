// Runs exported tests with the real @playwright/test, in this machine's Chromium, which reaches only the loopback.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { requireProgram } from '../../actors/adapters/programs/programs.ts';
import { cacheFolder } from '../../protocol/config/home.ts';

const MODULES = join(import.meta.dirname, '../../node_modules');
const TIMEOUT_MS = 15_000;
const ONLY_LOOPBACK = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1';

/**
 * Runs each of `sources` as a test file, in one worker. Returns each one's error, or `passed`, by its key. `files` are
 * put beside them.
 */
export async function runSpecs(sources, { env = {}, files = {} } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'specs-'));
  try {
    const executablePath = requireProgram('chromium', {
      cache: cacheFolder(),
      chromium: process.env.PORTHOLE_CHROMIUM,
    });
    const config = {
      workers: 1,
      timeout: 60_000,
      expect: { timeout: TIMEOUT_MS },
      reporter: [['json', { outputFile: 'results.json' }]],
      use: { actionTimeout: TIMEOUT_MS, launchOptions: { executablePath, args: [ONLY_LOOPBACK] } },
    };
    symlinkSync(MODULES, join(cwd, 'node_modules'), 'junction');
    const specs = Object.entries(sources).map(([name, source]) => [`${name}.spec.ts`, source]);
    const all = [
      ...specs,
      ...Object.entries(files),
      ['playwright.config.mjs', `export default ${JSON.stringify(config)}`],
    ];
    for (const [name, content] of all) writeFileSync(join(cwd, name), content);
    const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd, TMPDIR: tmpdir(), ...env } };
    const command = [join(MODULES, '@playwright/test/cli.js'), 'test'];
    await new Promise((resolve) => execFile(process.execPath, command, options, resolve));
    const { suites, errors } = JSON.parse(readFileSync(join(cwd, 'results.json'), 'utf8'));
    if (errors.length) throw new Error(stripVTControlCharacters(errors[0].message));
    return Object.fromEntries(
      suites.map(({ file, specs: [{ tests }] }) => {
        const [{ status, errors: failures }] = tests[0].results;
        const said = failures.map(({ message }) => stripVTControlCharacters(message)).join('\n');
        return [file.replace('.spec.ts', ''), status === 'passed' ? status : said];
      }),
    );
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The same test with a short timeout for its assertions, for a run that is meant to fail. */
export const impatient = (source: string, timeout: number): string =>
  source
    .replace('import { expect,', 'import { expect as patient,')
    .replace(/^test\(/m, `const expect = patient.configure({ timeout: ${timeout} });\ntest(`);
