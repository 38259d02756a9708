import { join } from 'node:path';
import { invalidArgument } from '../../../protocol/errors.ts';
import { stdioStream } from '../../relay/command-stream.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { authorityOfListener, parseListenAddress } from '../../../protocol/transport/listen.ts';
import { tokenIn } from '../../../protocol/config/token.ts';
import { land } from '../../relay/relay-server.ts';
import { lend } from '../../relay/relay-client.ts';
import { readNamedFile, throughCommand, wayTo, type Way, type WayOptions } from '../../relay/transports.ts';
import { listenForDesktops } from '../../relay/web-socket.ts';

export interface RelayOptions extends WayOptions {
  exec?: string;
  name?: string;
  lend: 'sidecar' | 'mine';
  stdio?: boolean;
  listen?: string;
  cert?: string;
  key?: string;
}

const OWN_BROWSER_WARNING =
  "Warning: this lends your own browser, with your sign-ins. The remote's agents can read the tab that you share, and act as far as you permit. Its traffic is not proxied, so its localhost and its network are this desktop's.";

/** Much of this comes from the remote, which may not steer the terminal. */
const say = (news: string) => console.error(news.replace(/\p{Cc}+/gu, ' '));
export async function relay(address: string | undefined, options: RelayOptions): Promise<void> {
  const { exec, stdio, listen } = options;
  if ([address, exec, stdio, listen].filter(Boolean).length !== 1) {
    throw invalidArgument(
      'Give one of ssh://HOST, wss://HOST or --exec on the desktop; or of --stdio or --listen on the remote.',
    );
  }
  if (address) await lendTo(wayTo(address, options), options);
  if (exec) await lendTo(throughCommand(exec), options);
  if (listen) await awaitDesktops(listen, options);
  if (stdio) await land(homeFolder(), stdioStream());
}

async function lendTo(way: Way, { name = way.name, lend: which }: RelayOptions): Promise<never> {
  // A colon ends this part of a workspace's name.
  if (!/^[^:\p{Cc}]{1,200}$/u.test(name))
    throw invalidArgument('--name must be a short name with no colon. Give another.');
  const browser = which === 'mine' ? which : undefined;
  say(browser ? OWN_BROWSER_WARNING : `The remote's workspaces appear here as remote:${name}:NAME.`);
  return lend({ home: homeFolder(), terms: { vouchedAs: name, browser }, dial: way.dial, say });
}

async function awaitDesktops(typed: string, { cert, key }: RelayOptions): Promise<void> {
  if (!cert !== !key) throw invalidArgument('--cert and --key go together. Give both.');
  const [home, address] = [homeFolder(), parseListenAddress(typed, '--listen')];
  const tls = cert && key ? { cert: readNamedFile('--cert', cert), key: readNamedFile('--key', key) } : undefined;
  const tokenFile = join(home, 'relay-token');
  tokenIn(tokenFile);
  const server = await listenForDesktops({
    address,
    tls,
    token: () => tokenIn(tokenFile),
    onDesktop(stream) {
      say('A desktop has connected.');
      const ended = (reason: unknown) => {
        stream.destroy();
        say(`A desktop has gone: ${String(reason)}.`);
      };
      land(home, stream).then(ended, ended);
    },
  });
  say(`Listening at ${tls ? 'wss' : 'ws'}://${authorityOfListener(server, address)}`);
  say(`The desktop needs the token in ${tokenFile}`);
}
