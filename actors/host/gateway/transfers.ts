// Streams uploads and downloads between the person's machine and the browser. No request names a path on the host.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { HttpError } from './http-error.ts';
import type { Viewer } from './viewer.ts';

const MAX_UPLOAD_MEGABYTES = 500;
const MAX_NAME_BYTES = 255;

function browserOf({ browser }: Viewer) {
  if (!browser) throw new HttpError(409, 'The browser has gone. Open the page again.');
  return browser;
}

export async function receiveUpload(
  viewer: Viewer,
  name: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (/^\.{0,2}$|[/\\\0]/.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES)
    throw new HttpError(400, 'That file cannot be sent under its name. Rename it.');
  if (!(Number(request.headers['content-length']) <= MAX_UPLOAD_MEGABYTES * 1e6))
    throw new HttpError(413, `A file may have up to ${MAX_UPLOAD_MEGABYTES} MB. Choose a smaller one.`);
  const upload = viewer.keepUpload(await browserOf(viewer).putUpload(name, request));
  response.writeHead(200, { 'content-type': 'text/plain' }).end(upload);
}

export async function sendDownload(viewer: Viewer, id: string, response: ServerResponse): Promise<void> {
  const browser = browserOf(viewer);
  const download = browser.downloads().find((each) => each.id === id && each.state === 'completed');
  if (!download) throw new HttpError(404, 'That download has gone. Download it again.');
  const bytes = await browser.readDownload(id);
  writeAttachmentHead(response, download.name);
  await pipeline(bytes, response);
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
