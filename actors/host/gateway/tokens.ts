import { randomBytes } from 'node:crypto';
import type { Workspace } from '../../workspace/workspace.ts';

const MAX_GRANTS = 1_000;

export const newSecret = (): string => randomBytes(24).toString('base64url');

export interface Grant {
  /** A `panel` opens one workspace's browser. The `app` gets the embedding API, and starts on that workspace. */
  kind: 'panel' | 'app';
  workspace: Workspace;
  /** Besides the gateway's own. */
  origin?: string;
  /** For an address that goes on a command line, where other users of the machine can read it. */
  singleUse?: boolean;
}

/** What each token opens. Tokens end with the host. */
export class Grants {
  readonly #byToken = new Map<string, Grant>();

  /** The same grant gets the same token, unless it is for a single use. */
  issue(grant: Grant): string {
    const isSame = ({ kind, workspace, origin, singleUse }: Grant) =>
      kind === grant.kind && workspace === grant.workspace && origin === grant.origin && !singleUse && !grant.singleUse;
    const token = [...this.#byToken].find(([, known]) => isSame(known))?.[0] ?? newSecret();
    this.#byToken.delete(token);
    this.#byToken.set(token, grant);
    const [oldest] = this.#byToken.keys();
    if (oldest && this.#byToken.size > MAX_GRANTS) this.#byToken.delete(oldest);
    return token;
  }

  find(kind: Grant['kind'], token: string): Grant | undefined {
    const grant = this.#byToken.get(token);
    return grant?.kind === kind ? grant : undefined;
  }

  /** Gives the token with which its holder may come back. */
  redeem(token: string, grant: Grant): string {
    if (!grant.singleUse) return token;
    this.#byToken.delete(token);
    return this.issue({ ...grant, singleUse: false });
  }
}
