import type { Supervisor } from '../supervisor/supervisor.ts';

/** What the gateway and the embedding API need of the host. */
export interface GatewayDeps {
  supervisor: Pick<
    Supervisor,
    | 'runtime'
    | 'runs'
    | 'browsers'
    | 'installation'
    | 'sidecars'
    | 'settings'
    | 'workspace'
    | 'workspaces'
    | 'admitObserver'
    | 'admitApp'
  >;
  /** The person is on another machine, where this loopback port is forwarded to `Gateway.accept`. */
  forwardedPort?: number;
  home: string;
  /** The host runs inside an app, whose rules end with it. */
  isEmbedded: boolean;
  /** The lines of the activity stream, from its start until `follow` aborts. */
  activity(follow: AbortSignal): AsyncIterable<string>;
}
