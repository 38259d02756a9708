import type { Protocol } from 'devtools-protocol';
import type { RequestInitiator } from '../../egress/initiator-log.ts';
import type { Frame } from '../frames/frames.ts';

/** An opaque origin is never trusted, since any page can create one. */
const originOf = (url: string) => (URL.canParse(url) ? new URL(url).origin : 'null');

/** Lists the origins that may have caused a request, for the proxy, which cannot always tell from the headers. */
export function initiatorOf(
  event: Protocol.Network.RequestWillBeSentEvent,
  frame: Frame | undefined,
): RequestInitiator {
  const { request, type, documentURL, redirectResponse } = event;
  const isPage = type === 'Document' && frame !== undefined && !frame.parent;
  const senders = type === 'Document' ? navigators(request, frame) : [senderOf(documentURL, frame)];
  const redirectors =
    redirectResponse && (senders.length > 0 || request.method === 'GET') ? [originOf(redirectResponse.url)] : [];
  return { method: request.method, url: request.url, isPage, madeBy: [...senders, ...redirectors] };
}

const senderOf = (url: string, frame: Frame | undefined) =>
  frame && !frame.parent && url.startsWith('data:') ? 'data:' : originOf(url);

/** CDP does not say which origin began a navigation, so this lists each that could have, if they can be listed. */
function navigators({ method, url }: Protocol.Network.Request, frame: Frame | undefined): string[] {
  if (!frame) return ['null'];
  if (method !== 'GET') return [originOf(frame.url) === originOf(url) ? originOf(url) : 'null'];
  if (!frame.parent) return [];
  return [senderOf(frame.parent.url, frame.parent), ...(frame.navigations > 0 ? [originOf(frame.url)] : [])];
}
