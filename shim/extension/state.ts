// What the extension's pages and its service worker share.
import { z } from 'zod';
import { PAIRING_KEY } from '../../protocol/extension.ts';
import { DEFAULT_BRIDGE } from '../../protocol/own-browser.ts';
import { runBoard, type ShownRun } from '../../protocol/runs.ts';

export const DEFAULT_URL = `ws://127.0.0.1:${DEFAULT_BRIDGE.port}${DEFAULT_BRIDGE.path}`;

/** The socket is not encrypted, so it never leaves this machine. */
export const isBridgeUrl = (url: string): boolean =>
  /^ws:\/\/(127\.0\.0\.1|localhost):\d+(\/[\w./-]*)?$/.test(url) && URL.canParse(url);

const saved = z.object({
  url: z.string().refine(isBridgeUrl).catch(DEFAULT_URL),
  key: z.string().regex(PAIRING_KEY).catch(''),
  enabled: z.boolean().catch(true),
});
export type Saved = z.infer<typeof saved>;

/** Settings are in local storage, which is never synced to another machine. */
export const loadSaved = async (): Promise<Saved> => saved.parse(await chrome.storage.local.get());

export const connectionStatus = z.enum([
  'off',
  'unpaired',
  'waiting',
  'connected',
  'wrongKey',
  'impostor',
  'busy',
  'otherVersion',
]);
export type ConnectionStatus = z.infer<typeof connectionStatus>;

/** What the service worker tells each open page, whenever it changes. */
export const report = z.object({ status: connectionStatus, board: runBoard });
export type Report = z.infer<typeof report>;

export const isLive = ({ status }: ShownRun): boolean => status === 'running' || status === 'needs_user_input';

export const EMPTY_BOARD: Report['board'] = { runs: [], questions: [] };
