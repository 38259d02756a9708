// Streams uploads and downloads between the person's machine and the browser. No request names a path on the host.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { messageOf } from '../../../protocol/errors.ts';
import { MAX_UPLOAD_MEGABYTES } from '../../../protocol/viewer-limits.ts';
import type { LivePage } from '../../adapters/page/live.ts';
import { HttpError } from './http-error.ts';
import type { Viewer } from './viewer.ts';

const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 800;
const LATEST_DATE = Date.UTC(2400, 0);

const upload = z.object({
  /** A file's name, or its path from the folder that the person chose, starting with that folder's name. */
  name: z.string(),
  /** The same for all the files of one folder. */
  batch: z
    .string()
    .regex(/^\w{8,64}$/)
    .optional(),
  modified: z.coerce.number().min(0).max(LATEST_DATE).optional().catch(undefined),
});

const isPlainName = (name: string) => !/^\.{0,2}$|[\\\0]/.test(name) && Buffer.byteLength(name) <= MAX_NAME_BYTES;

function browserOf({ browser }: Viewer) {
  if (!browser) throw new HttpError(409, 'The browser has gone. Open the page again.');
  return browser;
}

/** Replies with the id of the upload. That of a file in a folder stands for the whole folder. */
export async function receiveUpload(
  viewer: Viewer,
  query: URLSearchParams,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { name = '', batch, modified } = upload.safeParse(Object.fromEntries(query)).data ?? {};
  const [top = '', ...inner] = name.split('/');
  if (![top, ...inner].every(isPlainName) || Buffer.byteLength(name) > MAX_PATH_BYTES || (inner.length && !batch))
    throw new HttpError(400, 'That file cannot be sent under its name. Rename it.');
  if (!(Number(request.headers['content-length']) <= MAX_UPLOAD_MEGABYTES * 1e6))
    throw new HttpError(413, `A file may have up to ${MAX_UPLOAD_MEGABYTES} MB. Choose a smaller one.`);
  const folder = [inner.length ? `folder-${batch ?? ''}` : randomUUID(), ...[top, ...inner].slice(0, -1)].join('/');
  const path = await browserOf(viewer).putUpload(name, request, folder, modified);
  const topPath = path.slice(0, path.length - name.length + top.length);
  response.writeHead(200, { 'content-type': 'text/plain' }).end(viewer.keepUpload(topPath));
}

export async function sendMenuImage(viewer: Viewer, tab: string, response: ServerResponse): Promise<void> {
  const image = await viewer
    .page(tab)
    .menuImage()
    .catch((error: unknown) => {
      throw new HttpError(409, messageOf(error));
    });
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(image));
}

export async function sendDownload(viewer: Viewer, id: string, response: ServerResponse): Promise<void> {
  const browser = browserOf(viewer);
  const download = browser.downloads().find((each) => each.id === id && each.state === 'completed');
  if (!download) throw new HttpError(404, 'That download has gone. Download it again.');
  const bytes = await browser.readDownload(id);
  writeAttachmentHead(response, download.name);
  await pipeline(bytes, response);
}

export async function sendPrinted(page: LivePage, frame: string | undefined, response: ServerResponse): Promise<void> {
  const bytes = await page.print(frame);
  writeAttachmentHead(response, 'page.pdf');
  response.end(bytes);
}

/** A download is always saved as an attachment, and never rendered on the gateway's origin. */
export function writeAttachmentHead(response: ServerResponse, fileName: string): void {
  const name = encodeURIComponent(fileName.toWellFormed()).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  response.writeHead(200, {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
    'content-security-policy': "default-src 'none'",
  });
}
