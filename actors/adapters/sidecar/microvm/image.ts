// The image that every VM boots from. It holds Debian and Chromium but no Porthole code, so it survives an upgrade.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, PortholeError } from '../../../../protocol/errors.ts';
import { ownCommand } from '../../../../protocol/config/own-command.ts';
import { SCRIPTS, type Script } from '../../programs/fonts.ts';

export const IMAGE_FILES = { manifest: 'image.json', kernel: 'kernel', initrd: 'initrd', disk: 'root.img' } as const;

/** The result of the trial boot on this machine. It is left out of an exported image. */
export const TRIAL_FILE = 'trial.json';

const IMAGE_VERSION = 1;
const BASIC_SCRIPTS = ['Latin', 'Emoji'];

const manifest = z.object({
  version: z.literal(IMAGE_VERSION),
  arch: z.enum(['x64', 'arm64']),
  chromium: z.string(),
  builtAt: z.iso.datetime(),
  /** The scripts that the image has fonts for. An image that does not say has `BASIC_SCRIPTS`. */
  scripts: z.array(z.string()).optional(),
});
export type Manifest = z.infer<typeof manifest>;

const trial = z.object({ version: z.literal(1), accelerator: z.enum(['kvm', 'hvf', 'tcg']), bootMs: z.number() });
export type Trial = z.infer<typeof trial>;

export interface Image extends Manifest {
  folder: string;
  /** `tcg` is emulation. */
  accelerator: Trial['accelerator'];
}

export const scriptsMissingFrom = ({ scripts = BASIC_SCRIPTS }: Manifest): Script[] =>
  SCRIPTS.filter((script) => !scripts.includes(script));

/** A symlink to the image's folder, so that the image can be replaced atomically. */
export const imageLink = (cache: string): string => join(cache, 'vm');

const jsonIn = (path: string): unknown => JSON.parse(readFileSync(path, 'utf8'));

/** An error's message completes "The image cannot be used: ...". */
export function readManifest(folder: string): Manifest {
  const saved = jsonIn(join(folder, IMAGE_FILES.manifest));
  const isNewer = z.object({ version: z.int().gt(IMAGE_VERSION) }).safeParse(saved).success;
  const known = manifest.safeParse(saved).data;
  if (!known) throw new Error(isNewer ? 'a newer Porthole made it' : `its ${IMAGE_FILES.manifest} is damaged`);
  if (known.arch !== process.arch) throw new Error(`it is for ${known.arch}, and this machine is ${process.arch}`);
  return known;
}

/** Returns undefined if no image is installed. */
export function installedImage(cache: string): Image | undefined {
  if (!existsSync(imageLink(cache))) return undefined;
  try {
    const folder = realpathSync(imageLink(cache));
    const { accelerator } = trial.parse(jsonIn(join(folder, TRIAL_FILE)));
    return { ...readManifest(folder), folder, accelerator };
  } catch (cause) {
    const why = cause instanceof z.ZodError ? `its ${TRIAL_FILE} is damaged` : messageOf(cause);
    const advice = `Replace it with: ${ownCommand('install --vm --refresh')}`;
    throw new PortholeError('BROWSER_NOT_INSTALLED', `The VM's image cannot be used: ${why}. ${advice}`, { cause });
  }
}
