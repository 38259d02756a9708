import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LiveSettings } from '../../../protocol/config/live-settings.ts';
import { saveSetting } from '../../../protocol/config/settings-edit.ts';
import { settingsPath } from '../../../protocol/config/settings-file.ts';
import { putFile, scratchFolder } from '../../support/files.ts';

const RULES = '// Mine\n{ "denyHosts": ["ads.example"] }';
const DAMAGED: [text: string, cause: string][] = [
  ['', 'the file is empty'],
  [' \r\n\t', 'the file is empty'],
  ['\uFEFF', 'the file is empty'],
  ['// Mine\n', 'only comments'],
  ['/* Mi', 'not JSON'],
  ['\0\0\0\0', 'not JSON'],
  [RULES.slice(0, -2), 'not JSON'],
  ['{ "denyHost": [] }', 'Did you mean "denyHosts"'],
];

function runningHost() {
  const [home, report] = [scratchFolder(), vi.fn()];
  const path = putFile(settingsPath(home), RULES);
  const settings = new LiveSettings(home, report);
  return { home, path, report, settings, denied: () => settings.read({}, 'shop').denyHosts };
}

test.each(DAMAGED)('the file %j leaves the last good rules in force until it is mended', (text, cause) => {
  const { path, report, settings, denied } = runningHost();
  writeFileSync(path, text);
  expect([denied(), settings.problem]).toEqual([['ads.example'], expect.stringContaining(cause)]);
  expect(report).toHaveBeenCalledExactlyOnceWith(expect.stringContaining(cause), undefined);
  writeFileSync(path, '{}');
  expect([denied(), settings.problem]).toEqual([[], undefined]);
});

test.each(DAMAGED)('on the file %j, no host starts and nothing is saved', (text, cause) => {
  const home = scratchFolder();
  const path = putFile(settingsPath(home), text);
  expect(() => new LiveSettings(home, vi.fn())).toThrow(cause);
  expect(() => saveSetting(home, ['pickMs'], 5)).toThrow(cause);
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a file that an editor has just moved away keeps its rules, and a deleted one does not', () => {
  const { home, path, denied } = runningHost();
  rmSync(path);
  expect(denied()).toEqual(['ads.example']);
  utimesSync(home, 0, 0);
  expect(denied()).toEqual([]);
});

test('an edit that nothing has read yet counts as the last good one', async () => {
  const { home, path, settings, denied } = runningHost();
  const onEdit = vi.fn();
  onTestFinished(settings.watch(onEdit));
  // The watcher takes its first look asynchronously, so one edit may precede it.
  for (let edit = 1; onEdit.mock.calls.length === 0; edit += 1) {
    writeFileSync(settingsPath(home), `{ "denyHosts": ["new.example"], "pickMs": ${edit} }`);
    await vi.waitUntil(() => onEdit.mock.calls.length > 0).catch(() => false);
  }
  writeFileSync(path, '');
  expect(denied()).toEqual(['new.example']);
});
