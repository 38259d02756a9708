import { randomBytes } from 'node:crypto';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const MAX_TOKENS = 1_000;

export const newSecret = (): string => randomBytes(24).toString('base64url');

export interface TokenScope {
  /** A `panel` opens one workspace's browser. The `app` gets the embedding API, and starts on that workspace. */
  kind: 'panel' | 'app';
  workspace: Workspace;
  /** An origin that may use the token, besides the gateway's own. */
  origin?: string;
  /** For an address that goes on a command line, where other users of the machine can read it. */
  singleUse?: boolean;
}

/** Maps each token to its scope. Tokens last until the host exits. */
export class Tokens {
  readonly #byToken = new BoundedMap<string, TokenScope>(MAX_TOKENS);

  /** Returns the same token for the same scope, unless the token is single-use. */
  issue(scope: TokenScope): string {
    const isSame = ({ kind, workspace, origin, singleUse }: TokenScope) =>
      kind === scope.kind && workspace === scope.workspace && origin === scope.origin && !singleUse && !scope.singleUse;
    const token = [...this.#byToken].find(([, known]) => isSame(known))?.[0] ?? newSecret();
    this.#byToken.set(token, scope);
    return token;
  }

  find(kind: TokenScope['kind'], token: string): TokenScope | undefined {
    const scope = this.#byToken.get(token);
    return scope?.kind === kind ? scope : undefined;
  }

  /** Consumes a single-use token. Returns the token with which the client may reconnect. */
  redeem(token: string, scope: TokenScope): string {
    if (!scope.singleUse) return token;
    this.#byToken.delete(token);
    return this.issue({ ...scope, singleUse: false });
  }
}
