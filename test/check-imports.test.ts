import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const script = fileURLToPath(new URL('../check-imports.mjs', import.meta.url));

function check(files) {
  const root = mkdtempSync(join(tmpdir(), 'porthole-imports-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const top of ['protocol', 'machines', 'actors', 'sim', 'shim']) mkdirSync(join(root, top));
  for (const [path, source] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), source);
  }
  return spawnSync(process.execPath, [script, root], { encoding: 'utf8' });
}

test('an import from a lower layer passes', () => {
  expect(check({ 'actors/calls/a.ts': "import '../runtime/b.ts';" })).toMatchObject({ status: 0, stderr: '' });
});

test('a type import from a higher layer fails', () => {
  const { status, stderr } = check({ 'actors/runtime/a.ts': "import type { B } from '../calls/b.ts';" });
  expect([status, stderr]).toEqual([1, 'Against the layers: actors/runtime/a.ts imports actors/calls/b.ts\n']);
});

test('a circle through three folders fails, dynamic imports included', () => {
  const { status, stderr } = check({
    'shim/one/a.ts': "import '../two/b.ts';",
    'shim/two/b.ts': "export type { C } from '../three/c.ts';",
    'shim/three/c.ts': "await import('../one/other.ts');",
  });
  expect([status, stderr.split('\n')[0]]).toEqual([1, 'Folders of shim/ import each other in a circle:']);
});
