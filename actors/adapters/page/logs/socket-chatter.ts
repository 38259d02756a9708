// Tells an app's own WebSocket messages from heartbeats and from a dev server's hot-reload protocol.
import { z } from 'zod';
import { parseJson } from './response-errors.ts';

const HOT_RELOAD_NAME = /(?:^|[^a-z])(?:hmr|hot-?reload|live-?reload)(?:$|[^a-z])|\w-ping$/i;
const HOT_RELOAD_GREETING = /^(?:hot|live-?reload|still-ok)$/i;
const HOT_UPDATE = /^(?:update|\w*changes?)$/i;
const BUILD_STATE = /^(?:hash|\w+-message)$/i;
const REBUILD = /^(?:building|invalid)$/i;

/** The digits and the letter are the whole of a ping or a pong in Engine.IO and SockJS. */
const HEARTBEAT = /^(?:ping|pong|heart-?beat|keep-?alive|ka|[23h]|)$/i;
const MAX_PARSED_CHARS = 2_000;

const name = z.string().optional().catch(undefined);
const envelope = z.object({ type: name, action: name, event: name, op: name });

/** The type that a JSON message gives itself. A long message is not parsed: it must start with its type. */
function typeOf(text: string): string | undefined {
  if (text.length > MAX_PARSED_CHARS) return /^\{"(?:type|action)":"([\w-]+)"/.exec(text)?.[1];
  const fields = text.startsWith('{') ? envelope.safeParse(parseJson(text)).data : undefined;
  return fields && (fields.type ?? fields.action ?? fields.event ?? fields.op);
}

/** `name` is a socket's path or its subprotocol. */
export const namesHotReload = (name: string): boolean => HOT_RELOAD_NAME.test(name);

export const isHotReloadGreeting = (text: string): boolean => HOT_RELOAD_GREETING.test(typeOf(text) ?? '');

/** A server sends the `state` of its build when that has changed, but also to each new socket. */
export function hotReloadKindOf(text: string): 'update' | 'state' | 'rebuild' | undefined {
  const type = typeOf(text) ?? '';
  if (HOT_UPDATE.test(type)) return 'update';
  if (BUILD_STATE.test(type)) return 'state';
  return REBUILD.test(type) ? 'rebuild' : undefined;
}

export const isHeartbeat = (text: string): boolean => HEARTBEAT.test(typeOf(text) ?? text.slice(0, 20).trim());
