// The weight of what the present document has requested, from the tab's own log.
import { isPending, type NetworkRequest } from '../../../../protocol/observations.ts';
import { count } from '../../../../protocol/quote.ts';
import type { Tab } from '../tab/tab.ts';
import { duration, shortAddress, size } from './figures.ts';
import type { Finding, Outcome } from './finding.ts';

const MAX_LISTED = 10;
const MAX_HEAVIEST = 3;
const HEAVY_BYTES = 500_000;
const SLOW_MS = 1_000;

/** These stay open by design. */
const STREAMS = new Set(['WebSocket', 'EventSource', 'Media', 'Ping']);

const bytesOf = ({ bytes = 0 }: NetworkRequest) => bytes;

/** A response whose body the page never reads has no end. */
function timeOf(request: NetworkRequest): number {
  const { beganAt, endedAt, lastDataAt = beganAt } = request;
  return (endedAt ?? (isPending(request) ? performance.now() : lastDataAt)) - beganAt;
}

/** `labelsFor` returns the label of the element that shows each address, if one does. */
export async function checkRequests(
  tab: Tab,
  labelsFor: (urls: string[]) => Promise<(string | undefined)[]>,
): Promise<Outcome> {
  const { loaderId, committedAt, url } = tab.frames.main;
  const logged = tab.log.since(0, 'request.began').map(({ request }) => request);
  const requests = logged.filter(
    (each) => (each.loaderId === loaderId || each.beganAt >= committedAt) && !each.url.startsWith('data:'),
  );
  const top = (measure: typeof bytesOf, among = requests) =>
    among.toSorted((one, other) => measure(other) - measure(one));
  const isAwaited = (each: NetworkRequest) =>
    !STREAMS.has(each.type) && !each.cancelled && !each.isStreaming && !tab.network.isBackground(each);

  async function finding(found: NetworkRequest[], problem: string, fix: string): Promise<Finding[]> {
    if (!found.length) return [];
    const listed = found.slice(0, MAX_LISTED);
    const labels = await labelsFor(listed.map((each) => each.url));
    const places = listed.map((each, index) => {
      const cost = !isPending(each)
        ? `${size(bytesOf(each))} in ${duration(timeOf(each))}`
        : `pending for ${duration(timeOf(each))}`;
      return `${shortAddress(tab, each.url)}: ${cost}${labels[index] ? `, for ${labels[index]}` : ''}`;
    });
    return [{ severity: 'moderate', problem, fix, places, unlisted: found.length - listed.length }];
  }

  const heaviest = top(bytesOf)
    .slice(0, MAX_HEAVIEST)
    .map((each) => `${shortAddress(tab, each.url)} ${size(bytesOf(each))}`);
  const total = `${count(requests.length, 'request')}, ${size(requests.reduce((all, each) => all + bytesOf(each), 0))}`;
  const isPartial = /^https?:/.test(url) && !requests.some(({ id }) => id === loaderId);
  return {
    findings: [
      ...(await finding(
        top(bytesOf).filter((each) => bytesOf(each) >= HEAVY_BYTES),
        'Heavy requests',
        'Compress or resize them, split the code, or load them only when needed.',
      )),
      ...(await finding(
        top(timeOf, requests.filter(isAwaited)).filter(
          (each) => timeOf(each) >= SLOW_MS && bytesOf(each) < HEAVY_BYTES,
        ),
        'Slow requests',
        'Speed up or cache the response, or show the page without waiting for it.',
      )),
    ],
    notes: [
      `${total} transferred${requests.length > 1 ? ` (heaviest: ${heaviest.join(', ')})` : ''}.`,
      ...(isPartial ? ["The page's first requests are not in the log, and are not counted."] : []),
    ],
  };
}
