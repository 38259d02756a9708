// A shell cannot show an image, so it is saved.
import { lstatSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PREFIX = 'porthole-image-';
const OURS = new RegExp(`^${PREFIX}\\w{6}$`);

const LIMITS = { keepMs: 24 * 3_600_000, maxFiles: 200 };

/** Returns the file's path. Deletes this user's expired images, and the oldest beyond the limit. */
export function saveImage(image: { mimeType: string; data: string }, parent = tmpdir(), limits = LIMITS): string {
  const folder = mkdtempSync(join(parent, PREFIX));
  const path = join(folder, image.mimeType.replace('image/', 'screenshot.'));
  writeFileSync(path, image.data, 'base64');
  const { uid } = lstatSync(folder);
  const earlier = readdirSync(parent)
    .filter((name) => OURS.test(name))
    .flatMap((name) => {
      const other = join(parent, name);
      const stats = lstatSync(other, { throwIfNoEntry: false });
      return other !== folder && stats?.uid === uid ? { other, madeAt: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.madeAt - a.madeAt);
  for (const [index, { other, madeAt }] of earlier.entries())
    if (index + 1 >= limits.maxFiles || Date.now() - madeAt > limits.keepMs)
      rmSync(other, { recursive: true, force: true });
  return path;
}
