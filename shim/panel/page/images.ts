// Copies and saves the image that a context menu was opened on. The person's own browser never fetches for a page.
import type { MenuImage } from '../../../protocol/panel-state.ts';
import { errorMessageOf } from '../common/format.ts';
import type { GatewayConnection } from '../common/gateway-connection.ts';
import { saveAs } from '../common/save-file.ts';
import type { Shell } from '../common/shell.ts';

const imageOf = async (gateway: GatewayConnection, tab: string) =>
  (await (await gateway.fetch(`image/${tab}`)).json()) as MenuImage;

export async function saveImage({ gateway, notices }: Shell, tab: string): Promise<void> {
  try {
    const { name, base64 } = await imageOf(gateway, tab);
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    // Without its type, an SVG can never be rendered on the app's origin.
    saveAs(new Blob([bytes], { type: 'application/octet-stream' }), name);
  } catch (error) {
    notices.show(errorMessageOf(error));
  }
}

export async function copyImage({ gateway, notices }: Shell, tab: string): Promise<void> {
  const png = imageOf(gateway, tab).then(asPng);
  // The write must begin during the click, so it is given a promise.
  const write = async () => navigator.clipboard.write([new ClipboardItem({ 'image/png': png })]);
  const [read, written] = await Promise.allSettled([png, write()]);
  if (read.status === 'rejected') notices.show(errorMessageOf(read.reason));
  else if (written.status === 'rejected')
    notices.show('Your browser does not let the panel copy an image. Save it instead.');
}

/** Clipboards take only PNG. */
async function asPng({ type, base64 }: MenuImage): Promise<Blob> {
  const image = Object.assign(new Image(), { src: `data:${type};base64,${base64}` });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext('2d')?.drawImage(image, 0, 0);
  return canvas.convertToBlob();
}
