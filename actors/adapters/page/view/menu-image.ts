import { unescape } from 'node:querystring';
import { PortholeError } from '../../../../protocol/errors.ts';
import type { MenuImage } from '../../../../protocol/panel-state.ts';
import { tryWithin } from '../cdp/waiting.ts';
import type { PageElement } from '../frames/world.ts';
import { imageTypeOf } from './favicon.ts';

const MAX_IMAGE_MEGABYTES = 30;
const MAX_NAME_CHARS = 100;
const READ_TIMEOUT_MS = 15_000;
const EXTENSIONS: Record<string, string> = { 'image/jpeg': 'jpg', 'image/svg+xml': 'svg', 'image/x-icon': 'ico' };

/** Reads an image as the page has it, with no new request. Its name ends as its content says, whatever its address does. */
export async function readImage(image: PageElement | undefined): Promise<MenuImage> {
  const loaded = image && (await tryWithin(READ_TIMEOUT_MS, contentOf(image)));
  const type = loaded && imageTypeOf(loaded.bytes);
  if (!type) throw new PortholeError('ELEMENT_NOT_FOUND', 'That image could not be read. Open it in a new tab.');
  if (loaded.bytes.length > MAX_IMAGE_MEGABYTES * 1e6)
    throw new PortholeError(
      'LIMIT_REACHED',
      `That image has more than ${MAX_IMAGE_MEGABYTES} MB. Copy its address instead.`,
    );
  const file = loaded.url.startsWith('http') ? unescape(new URL(loaded.url).pathname.replace(/.*\//, '')) : '';
  const stem = file.replace(/\.\w+$/, '').slice(0, MAX_NAME_CHARS) || 'image';
  const name = `${stem}.${EXTENSIONS[type] ?? type.replace('image/', '')}`;
  return { name, type, base64: loaded.bytes.toString('base64') };
}

async function contentOf({ world, id }: PageElement): Promise<{ url: string; bytes: Buffer }> {
  const url = await world.call('imageAddressOf', id);
  // Node decodes a `data:` URL without any request.
  if (url.startsWith('data:')) return { url, bytes: Buffer.from(await (await fetch(url)).arrayBuffer()) };
  const { content, base64Encoded } = await world.session.send('Page.getResourceContent', {
    frameId: world.frame.id,
    url,
  });
  return { url, bytes: Buffer.from(content, base64Encoded ? 'base64' : 'utf8') };
}
