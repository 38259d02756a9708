import type { HostApi, Session, Workspace } from './embedding.ts';
import type { HostTransport, HostReplies, HostRequest } from './host-requests.ts';

/** The embedding API over any transport. This module also runs in a browser. */
export function hostApi(transport: HostTransport): HostApi {
  // Both ends speak one version of the protocol, so a reply has the type that goes with its request.
  const ask = <Request extends HostRequest>(request: Request) =>
    transport.ask(request) as Promise<HostReplies[Request['type']]>;

  function sessionOf(workspace: string, session: string): Session {
    const doing = (action: Extract<HostRequest, { type: 'session' }>['action']) => () =>
      ask({ type: 'session', workspace, session, action });
    return {
      name: session,
      mcpConfig: () => ask({ type: 'mcpConfig', workspace, session }),
      focus: doing('focus'),
      sleep: doing('sleep'),
      wake: doing('wake'),
      openPanel: doing('openPanel'),
      closePanel: doing('closePanel'),
      startRecording: () => ask({ type: 'startRecording', workspace, session }),
      stopRecording: () => ask({ type: 'stopRecording', workspace, session }),
      recordingUrl: () => ask({ type: 'recordingUrl', workspace, session }),
    };
  }

  const workspaceOf = (workspace: string): Workspace => ({
    name: workspace,
    state: () => ask({ type: 'state', workspace }),
    session: (session) => sessionOf(workspace, session),
    blur: () => ask({ type: 'blur', workspace }),
    openTab: (address) => ask({ type: 'openTab', workspace, address }),
    panelUrl: ({ origin } = {}) => ask({ type: 'panelUrl', workspace, origin }),
    appUrl: ({ singleUse } = {}) => ask({ type: 'appUrl', workspace, singleUse }),
  });

  return {
    workspace: workspaceOf,
    workspaces: () => ask({ type: 'workspaces' }),
    subscribe(listener) {
      const listening = new AbortController();
      // What a listener throws is the host app's own error, and must not end the subscription.
      transport.listen((event) => queueMicrotask(() => listening.signal.aborted || listener(event)), listening.signal);
      return () => listening.abort();
    },
  };
}
