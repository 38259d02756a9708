// Finds the tabs that a paused request was made for.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import { originOfAddress } from '../frames/origins.ts';
import type { Tab } from '../tab/tab.ts';

/** A request can be paused before the events about its pop-up, frame or document have arrived. */
const EVENTS_TIMEOUT_MS = 1_000;
const RETRY_MS = 5;

type Paused = Pick<Protocol.Fetch.RequestPausedEvent, 'frameId' | 'networkId' | 'resourceType'>;

export interface Senders {
  tabs: Tab[];
  /** A service worker or a shared worker made the request, so any tab of its origin may get the response. */
  isShared: boolean;
}

const showsOrigin = ({ frames }: Tab, origin: string) =>
  frames.main.family().some(({ url, pending }) => [url, pending?.url ?? url].map(originOfAddress).includes(origin));

function sendersNow(all: Tab[], { frameId, networkId = '' }: Paused): Senders | undefined {
  const tab = all.find(({ frames, routing }) => frames.get(frameId) ?? routing.worker(frameId));
  const worker = tab?.routing.worker(frameId);
  if (tab && worker && worker.type !== 'worker') {
    const origin = originOfAddress(worker.url);
    return { tabs: all.filter((other) => other.user === tab.user && showsOrigin(other, origin)), isShared: true };
  }
  const sender = tab ?? all.find(({ network }) => network.find(networkId));
  return sender && { tabs: [sender], isShared: false };
}

export async function sendersOf(tabs: () => Tab[], paused: Paused): Promise<Senders> {
  // During a navigation, only the request's own event shows whether the new document has been announced yet.
  const isUpToDate = ({ frames, network }: Tab) =>
    !frames.main.pending || paused.resourceType === 'Document' || network.find(paused.networkId ?? '');
  for (const endAt = performance.now() + EVENTS_TIMEOUT_MS; ; await sleep(RETRY_MS)) {
    const senders = sendersNow(tabs(), paused);
    if (senders && (senders.isShared || senders.tabs.every(isUpToDate))) return senders;
    if (performance.now() > endAt) return senders ?? { tabs: [], isShared: false };
  }
}
