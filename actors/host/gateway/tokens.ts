import { randomBytes } from 'node:crypto';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const MAX_TOKENS = 1_000;

export const newSecret = (): string => randomBytes(24).toString('base64url');

export interface TokenScope {
  /** A `panel` opens one workspace's browser. The `app` gets the embedding API, and starts on that workspace. */
  kind: 'panel' | 'app';
  workspace: Workspace;
  /** Besides the gateway's own. */
  origin?: string;
  /** For an address that goes on a command line, where other users of the machine can read it. */
  singleUse?: boolean;
}

/** What each token opens. Tokens end with the host. */
export class Tokens {
  readonly #byToken = new BoundedMap<string, TokenScope>(MAX_TOKENS);

  /** The same grant gets the same token, unless it is for a single use. */
  issue(grant: TokenScope): string {
    const isSame = ({ kind, workspace, origin, singleUse }: TokenScope) =>
      kind === grant.kind && workspace === grant.workspace && origin === grant.origin && !singleUse && !grant.singleUse;
    const token = [...this.#byToken].find(([, known]) => isSame(known))?.[0] ?? newSecret();
    this.#byToken.set(token, grant);
    return token;
  }

  find(kind: TokenScope['kind'], token: string): TokenScope | undefined {
    const grant = this.#byToken.get(token);
    return grant?.kind === kind ? grant : undefined;
  }

  /** Gives the token with which its holder may come back. */
  redeem(token: string, grant: TokenScope): string {
    if (!grant.singleUse) return token;
    this.#byToken.delete(token);
    return this.issue({ ...grant, singleUse: false });
  }
}
