// @module-tag posix
import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chromiumVersion } from '../../../../actors/adapters/programs/chromium-version.ts';
import { putProgram, scratchFolder } from '../../../support/files.ts';

test('a browser is asked for its version once, and again after an upgrade', async () => {
  const folder = scratchFolder();
  const [path, runs] = [join(folder, 'chrome'), join(folder, 'runs')];
  const install = (version) =>
    truncateSync(putProgram(path, `echo >> '${runs}'; echo ${version}; exit\n`), 60 * 2 ** 20);
  install('Chromium 150.0.1.2');
  await chromiumVersion(path, folder);
  expect([await chromiumVersion(path, folder), readFileSync(runs, 'utf8')]).toEqual([{ version: '150.0.1.2' }, '\n']);
  install('Google Chrome 151.0.3.4');
  expect(await chromiumVersion(path, folder)).toEqual({ version: '151.0.3.4', brand: 'Google Chrome' });
});
