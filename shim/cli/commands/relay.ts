import { join } from 'node:path';
import { Option, type Command } from 'commander';
import { invalidArgument } from '../../../protocol/errors.ts';
import { stdioStream } from '../../relay/command-stream.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { authorityOfListener, parseListenAddress } from '../../../protocol/transport/listen.ts';
import { tokenIn } from '../../../protocol/config/token.ts';
import { serveDesktop } from '../../relay/relay-server.ts';
import { runRelayClient } from '../../relay/relay-client.ts';
import {
  readNamedFile,
  commandTransport,
  transportFor,
  type RelayTransport,
  type TransportOptions,
} from '../../relay/transports.ts';

interface RelayOptions extends TransportOptions {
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

/** Messages may quote the remote, so control characters are removed before they reach the terminal. */
const log = (message: string) => console.error(message.replace(/\p{Cc}+/gu, ' '));

export function relayCommand(program: Command): void {
  program
    .command('relay')
    .description("Let agents on another machine use this desktop's browsers.")
    .argument('[address]', 'the remote machine: ssh://[USER@]HOST[:PORT] or wss://HOST[:PORT]')
    .option(
      '--exec <command>',
      'instead of an address: a shell command that runs "porthole relay --stdio" on the remote',
    )
    .option('--name <name>', "the remote's name, as in the workspace remote:NAME:FOLDER")
    .addOption(
      new Option('--lend <which>', 'the browser to share: an isolated Chromium (sidecar) or your own (mine)')
        .choices(['sidecar', 'mine'])
        .default('sidecar'),
    )
    .option('--remote-command <command>', 'for ssh: the command that runs Porthole on the remote (default: porthole)')
    .option('--token-file <file>', "for wss: a file with the remote's token (default: PORTHOLE_RELAY_TOKEN)")
    .option('--ca <file>', 'for wss: a CA certificate to verify the remote with')
    .optionsGroup('On the remote machine:')
    .option('--stdio', 'serve a desktop on standard input and output')
    .option('--listen <address>', 'listen for a desktop at PORT (on loopback) or HOST:PORT')
    .option('--cert <file>', "the listener's TLS certificate, required except on loopback")
    .option('--key <file>', "the certificate's private key")
    .action(relay);
}

async function relay(address: string | undefined, options: RelayOptions): Promise<void> {
  const { exec, stdio, listen } = options;
  if ([address, exec, stdio, listen].filter(Boolean).length !== 1) {
    throw invalidArgument(
      'Give one of ssh://HOST, wss://HOST or --exec on the desktop; or of --stdio or --listen on the remote.',
    );
  }
  if (address) await connectToRemote(transportFor(address, options), options);
  if (exec) await connectToRemote(commandTransport(exec), options);
  if (listen) await runListener(listen, options);
  if (stdio) await serveDesktop(homeFolder(), stdioStream());
}

async function connectToRemote(
  transport: RelayTransport,
  { name = transport.name, lend: which }: RelayOptions,
): Promise<never> {
  // A colon would be ambiguous in the workspace name `remote:MACHINE:NAME`.
  if (!/^[^:\p{Cc}]{1,200}$/u.test(name))
    throw invalidArgument('--name must be a short name with no colon. Give another.');
  const browser = which === 'mine' ? which : undefined;
  log(browser ? OWN_BROWSER_WARNING : `The remote's workspaces appear here as remote:${name}:NAME.`);
  return runRelayClient({ home: homeFolder(), tunnel: { vouchedAs: name, browser }, dial: transport.dial, log });
}

async function runListener(typed: string, { cert, key }: RelayOptions): Promise<void> {
  if (!cert !== !key) throw invalidArgument('--cert and --key go together. Give both.');
  const [home, address] = [homeFolder(), parseListenAddress(typed, '--listen')];
  const tls = cert && key ? { cert: readNamedFile('--cert', cert), key: readNamedFile('--key', key) } : undefined;
  const tokenFile = join(home, 'relay-token');
  tokenIn(tokenFile);
  const { listenForDesktops } = await import('../../relay/web-socket.ts');
  const server = await listenForDesktops({
    address,
    tls,
    token: () => tokenIn(tokenFile),
    onDesktop(stream) {
      log('A desktop has connected.');
      const ended = (reason: unknown) => {
        stream.destroy();
        log(`A desktop has gone: ${String(reason)}.`);
      };
      serveDesktop(home, stream).then(ended, ended);
    },
  });
  log(`Listening at ${tls ? 'wss' : 'ws'}://${authorityOfListener(server, address)}`);
  log(`The desktop needs the token in ${tokenFile}`);
}
