// Reads the person's clipboard, within the limits of one message to the gateway.
import type { Pasted } from '../../../protocol/viewer.ts';
import { MAX_PASTE_CHARS, MAX_PASTED_IMAGE_BYTES } from '../../../protocol/viewer-limits.ts';
import { sizeOf } from '../common/format.ts';
import { KEYS } from '../common/shortcuts.ts';

/** Call during the `paste` event, after which its data is empty. */
export function pastedIn(data: DataTransfer | null): Promise<Pasted> {
  const image = [...(data?.files ?? [])].find(({ type }) => type.startsWith('image/'));
  return bounded(data?.getData('text/plain') ?? '', data?.getData('text/html') ?? '', image);
}

/** Needs a user gesture, and the person's browser may ask them too. */
export async function readClipboard({ isTextOnly = false } = {}): Promise<Pasted> {
  const read = async (): Promise<Parameters<typeof bounded>> => {
    if (isTextOnly) return [await navigator.clipboard.readText(), ''];
    const [item] = await navigator.clipboard.read();
    const part = async (type: string) => (item?.types.includes(type) ? item.getType(type) : undefined);
    const text = async (type: string) => (await part(type))?.text() ?? '';
    return Promise.all([text('text/plain'), text('text/html'), part('image/png')]);
  };
  const parts = await read().catch((cause: unknown) => {
    throw new Error(`Your browser does not let the panel read the clipboard. Press ${KEYS.paste} in the page.`, {
      cause,
    });
  });
  return bounded(...parts);
}

async function bounded(text: string, html: string, image?: Blob): Promise<Pasted> {
  if (text.length > MAX_PASTE_CHARS)
    throw new Error('That is too large to paste. Save it as a file, and give the page that.');
  if (html.length > MAX_PASTE_CHARS)
    throw new Error('That is too large to paste with its formatting. Hold Shift as you paste, for the text alone.');
  if (image && image.size > MAX_PASTED_IMAGE_BYTES)
    throw new Error(
      `A pasted image may have up to ${sizeOf(MAX_PASTED_IMAGE_BYTES)}. Give the page this one as a file.`,
    );
  return { text, html, image: image && { type: image.type, base64: await base64Of(image) } };
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onloadend = () =>
      typeof reader.result === 'string'
        ? resolve(reader.result.slice(reader.result.indexOf(',') + 1))
        : reject(new Error('That image could not be read. Copy it again.'));
    reader.readAsDataURL(blob);
  });
}
