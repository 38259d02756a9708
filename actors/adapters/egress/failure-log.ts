import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { messageOf, systemCodeOf } from '../../../protocol/errors.ts';
import { EgressBlocked } from './egress-policy.ts';

const MAX_FAILURES = 1_024;

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'connection refused: nothing listens there',
  ENOTFOUND: 'the name is not known',
  EAI_AGAIN: 'the name could not be looked up',
  ENETUNREACH: 'the network is unreachable',
  EHOSTUNREACH: 'the host is unreachable',
  ETIMEDOUT: 'the connection timed out',
  ABORT_ERR: 'the connection timed out',
  ERR_SSL_WRONG_VERSION_NUMBER: 'the server does not speak https; try http',
  ERR_SSL_PACKET_LENGTH_TOO_LONG: 'the server does not speak https; try http',
};

function causeOf(error: unknown): string {
  if (error instanceof EgressBlocked) return `blocked by policy: ${error.message}`;
  const code = systemCodeOf(error) ?? '';
  const isCertificate = /CERT|UNABLE_TO_/.test(code);
  return CAUSES[code] ?? (isCertificate ? `its certificate is not valid (${code})` : messageOf(error));
}

/** Remembers why the latest attempt at each destination or URL failed. Chromium sees only a failed connection. */
export class FailureLog {
  readonly #causes = new BoundedMap<string, string>(MAX_FAILURES);
  readonly #attempts = new Set<{ key: string }>();

  isAttempting(key: string): boolean {
    return [...this.#attempts].some((attempt) => attempt.key === key);
  }

  causeFor(key: string): string | undefined {
    return this.#causes.get(key);
  }

  /** Runs `attempt`, and records its failure or clears an earlier one. */
  async track<Result>(key: string, attempt: () => Promise<Result>): Promise<Result> {
    const entry = { key };
    this.#attempts.add(entry);
    try {
      const result = await attempt();
      this.#causes.delete(key);
      return result;
    } catch (error) {
      this.#causes.set(key, causeOf(error));
      throw error;
    } finally {
      this.#attempts.delete(entry);
    }
  }
}
