import { PortholeError } from '../../protocol/errors.ts';
import { stdioStream } from '../../protocol/wire/command-stream.ts';
import { homeFolder } from '../../protocol/wire/home.ts';
import { authorityOfListener, parseListenAddress } from '../../protocol/wire/listen.ts';
import { land } from '../relay/landing.ts';
import { lend } from '../relay/lend.ts';
import { readNamedFile, throughCommand, wayTo, type Way, type WayOptions } from '../relay/ways.ts';
import { listenForDesktops, ownToken } from '../relay/web-socket.ts';

export interface RelayOptions extends WayOptions {
  exec?: string;
  name?: string;
  lend: 'sidecar' | 'mine';
  stdio?: boolean;
  listen?: string;
  cert?: string;
  key?: string;
}

/** Much of this comes from the remote, which may not steer the terminal. */
const say = (news: string) => console.error(news.replace(/\p{Cc}+/gu, ' '));
const invalid = (problem: string) => new PortholeError('INVALID_ARGUMENT', problem);

export async function relay(address: string | undefined, options: RelayOptions): Promise<void> {
  const { exec, stdio, listen } = options;
  if ([address, exec, stdio, listen].filter(Boolean).length !== 1) {
    throw invalid(
      'Give one of ssh://HOST, wss://HOST or --exec on the desktop; or of --stdio or --listen on the remote.',
    );
  }
  if (address) await lendTo(wayTo(address, options), options);
  if (exec) await lendTo(throughCommand(exec), options);
  if (listen) await awaitDesktops(listen, options);
  if (stdio) await land(homeFolder(), stdioStream());
}

async function lendTo(way: Way, { name = way.name }: RelayOptions): Promise<never> {
  // A colon ends this part of a workspace's name.
  if (!/^[^:\p{Cc}]{1,200}$/u.test(name)) throw invalid('--name must be a short name with no colon. Give another.');
  say(`Lending this machine's browsers. The remote's workspaces appear here as remote:${name}:NAME.`);
  return lend({ home: homeFolder(), terms: { vouchedAs: name }, dial: way.dial, say });
}

async function awaitDesktops(typed: string, { cert, key }: RelayOptions): Promise<void> {
  if (!cert !== !key) throw invalid('--cert and --key go together. Give both.');
  const [home, address] = [homeFolder(), parseListenAddress(typed, '--listen')];
  const tls = cert && key ? { cert: readNamedFile('--cert', cert), key: readNamedFile('--key', key) } : undefined;
  const server = await listenForDesktops({
    address,
    tls,
    token: () => ownToken(home).token,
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
  say(`The desktop needs the token in ${ownToken(home).path}`);
}
