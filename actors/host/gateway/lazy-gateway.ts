import { ignore } from '../../../protocol/abort.ts';
import type { HostEvent } from '../../../protocol/embedding.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import type { Embedding } from './embedding.ts';
import type { GatewayDeps } from './gateway-deps.ts';

/** Loads the gateway and the embedding API on first use, so that a host which serves only agents never pays for them. */
export class LazyGateway {
  #loading: Promise<Embedding> | undefined;
  #loaded: Embedding | undefined;
  #closed = false;

  constructor(private readonly deps: () => Promise<GatewayDeps>) {}

  get ports(): number[] {
    return this.#loaded?.gateway.ports ?? [];
  }

  async ask(request: unknown): Promise<unknown> {
    return (await this.#load()).ask(request);
  }

  async listen(deliver: (event: HostEvent) => Promise<void> | void, signal: AbortSignal): Promise<void> {
    return (await this.#load()).listen(deliver, signal);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#loading?.catch(ignore))?.close();
  }

  #load(): Promise<Embedding> {
    if (this.#closed) throw new PortholeError('HOST_UNAVAILABLE', 'This host has stopped. Start or connect another.');
    return (this.#loading ??= Promise.all([import('./embedding.ts'), this.deps()]).then(
      ([{ Embedding }, deps]) => (this.#loaded = new Embedding(deps)),
    ));
  }
}
