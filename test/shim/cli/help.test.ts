import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAnyCall, toolNamed } from '../../../protocol/tools/catalog.ts';
import { SHELL_GUIDE } from '../../../protocol/tools/guide.ts';
import { parseCallArguments } from '../../../protocol/client/call-arguments.ts';
import { newUser } from '../../support/command.ts';

test('help starts with the everyday commands, and explains only the words that it uses', () => {
  const { porthole } = newUser();
  expect(porthole(['--help']).stdout).toMatch(/\nEveryday:\n {2}setup .*\nWords:\n.* {2}fleet {2}/s);
  expect(porthole(['stop', '--help']).stdout).toMatch(/\nWords:\n {2}host {2}.*\n$/);
});

test('the guide is printed with how to call its tools from a shell', () => {
  expect(newUser().porthole(['guide']).stdout).toMatch(/^# From a shell.*\n# Using Porthole\n/s);
});

test('each example of the skill and of the guide is a valid call', () => {
  const skill = readFileSync(new URL('../../../skills/porthole/SKILL.md', import.meta.url), 'utf8');
  for (const [, line] of `${skill}${SHELL_GUIDE}`.matchAll(/porthole call ([a-z][^#`\n]*)/g)) {
    const [name, ...words] = line.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^['"]|['"]$/g, ''));
    expect(parseAnyCall(name, parseCallArguments(toolNamed(name), words).args).tool).toBe(name);
  }
});
