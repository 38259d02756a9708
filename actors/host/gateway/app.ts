// The host's half of the `porthole open` app: its files, and the embedding API over a WebSocket.
import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import type { HostEvent } from '../../../protocol/embedding.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { appMessage, timelineRequest, type AppReply } from '../../../protocol/host-requests.ts';
import { ownScript } from '../../../protocol/config/own-command.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Peer } from './peer.ts';
import { feedTimeline } from './timeline-feed.ts';
import { HttpError } from './http-error.ts';

const MAX_OPEN_REQUESTS = 64;

const FILES = new Map([
  ['', { file: 'index.html', type: 'text/html; charset=utf-8' }],
  ['app.js', { file: 'app.js', type: 'text/javascript; charset=utf-8' }],
  ['icon.svg', { file: 'icon.svg', type: 'image/svg+xml' }],
]);

export interface AppApi {
  ask(request: unknown): Promise<unknown>;
  listen(deliver: (event: HostEvent) => Promise<void>, signal: AbortSignal): Promise<void>;
}

/** The app's files hold none of the person's data, so they need no token. */
export async function serveAppFile(
  name: string,
  host: string,
  frameHosts: string[],
  response: ServerResponse,
): Promise<void> {
  const { file, type } = FILES.get(name) ?? {};
  if (!file) throw new HttpError(404, 'There is nothing here.');
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'unsafe-inline'",
    "img-src 'self' data:",
    `connect-src ws://${host} http://${host}`,
    `frame-src ${frameHosts.map((each) => `http://${each}`).join(' ')}`,
    "frame-ancestors 'none'",
  ];
  const body = await readFile(join(dirname(ownScript()), 'app', file));
  response.writeHead(200, { 'content-type': type, 'content-security-policy': policy.join('; ') }).end(body);
}

export function serveApp(
  peer: Peer,
  api: AppApi,
  workspaceNamed: (name: string) => Workspace,
  welcome: { workspace: string; token: string },
): void {
  const send = (reply: AppReply) => peer.send(JSON.stringify(reply));
  let following: AbortController | undefined;
  function serve(unchecked: unknown): unknown {
    const request = timelineRequest.safeParse(unchecked).data;
    if (!request) return api.ask(unchecked);
    const workspace = workspaceNamed(request.workspace);
    if (request.type === 'timeline.clear') return workspace.clearTimeline();
    following?.abort();
    following = new AbortController();
    const signal = AbortSignal.any([following.signal, peer.signal]);
    return feedTimeline(workspace, (update) => send({ type: 'timeline', update }), signal);
  }

  let open = 0;
  async function answer(id: number, request: unknown): Promise<void> {
    open += 1;
    try {
      if (open > MAX_OPEN_REQUESTS) throw new Error('Too many requests are open. Wait for some to end.');
      await send({ type: 'reply', id, value: await serve(request) });
    } catch (error) {
      await send({ type: 'reply', id, problem: messageOf(error) });
    } finally {
      open -= 1;
    }
  }

  void send({ type: 'welcome', ...welcome });
  // The timeline has the calls.
  void api.listen((event) => (event.type === 'call' ? Promise.resolve() : send({ type: 'event', event })), peer.signal);
  peer.listen((text) => {
    const { id, request } = appMessage.parse(JSON.parse(text));
    void answer(id, request);
  });
}
