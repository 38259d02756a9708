import { isPending, type NetworkRequest } from '../../../../protocol/observations.ts';
import type { RecorderContext } from './recorder-context.ts';

const MAX_LEASES = 20;

/** Keeps the browser awake for the requests that an action has left pending, with one lease for each action. */
export class RequestLeases {
  #leases: { requests: NetworkRequest[]; release: () => void }[] = [];

  constructor(private readonly owner: RecorderContext['proxy']) {}

  hold(requests: NetworkRequest[]): void {
    if (!requests.length) return;
    this.#leases.push({ requests, release: this.owner.stayAwake() });
    if (this.#leases.length > MAX_LEASES) this.#leases.shift()?.release();
  }

  /** Releases each lease whose requests have all ended. */
  review(): void {
    this.#leases = this.#leases.filter(({ requests, release }) => {
      const isNeeded = requests.some(isPending);
      if (!isNeeded) release();
      return isNeeded;
    });
  }
}
