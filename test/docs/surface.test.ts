// What programs are written against. A change to the snapshot shows in review; `npm run docs` writes it again.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { errorCode } from '../../protocol/errors.ts';
import { SETTING_KEYS } from '../../protocol/setting-values.ts';
import { variableOf } from '../../protocol/settings.ts';
import { listTools } from '../../protocol/tools/listing.ts';
import { newProject } from '../support/host.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

/** The usage and flags of a command, and of those under it. */
async function commandsFrom(porthole, words) {
  const { status, stdout } = await porthole(...words, '--help');
  expect([words, status]).toEqual([words, 0]);
  const [own] = stdout.split('\nWords:\n');
  const under = own.split(/\n\n/).filter((section) => /^(?!Arguments|Options).*:\n {2}\w/.test(section));
  const flags = [...own.matchAll(/^ {2}(-\S+(?: \S+)*)/gm)].map(([, flag]) => `  ${flag}`);
  const lines = [own.split('\n')[0], ...flags.filter((flag) => !flag.includes('--help'))];
  for (const [, name] of under.join('\n').matchAll(/^ {2}(?!help)([\w-]+)/gm))
    lines.push(...(await commandsFrom(porthole, [...words, name])));
  return lines;
}

const exportsOf = (path) =>
  [...read(path).matchAll(/^export (?:type )?\{([^}]*)\}/gm)]
    .flatMap(([, names]) => names.match(/\w+(?=\s*(,|$))/g))
    .sort();

test('the public surface is as it was recorded', async () => {
  const entries = { '.': 'shim/library/index.ts', './panel': 'shim/panel/index.ts', './sim': 'sim/index.ts' };
  const sections = {
    Tools: listTools(['browser', 'tasks', 'web']).map(
      ({ name, inputSchema }) => `${name} ${JSON.stringify(inputSchema)}`,
    ),
    Errors: errorCode.options,
    Commands: await commandsFrom(newProject().porthole, []),
    Settings: SETTING_KEYS.map((key) => [key, variableOf(key)].join(' ').trim()),
    Exports: Object.entries(entries).flatMap(([entry, path]) => exportsOf(path).map((name) => `${entry} ${name}`)),
  };
  const text = Object.entries(sections).map(([title, lines]) => [`# ${title}`, ...lines, ''].join('\n'));
  await expect(text.join('\n')).toMatchFileSnapshot('../fixtures/public-surface.txt');
});
