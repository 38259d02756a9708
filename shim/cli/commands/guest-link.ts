import type { Command } from 'commander';
import { tunnelToHost } from '../../../protocol/client/tunnel.ts';
import { homeFolder } from '../../../protocol/config/home.ts';
import { splice } from '../../../protocol/transport/mux.ts';
import { stdioStream } from '../../relay/command-stream.ts';

export function guestLinkCommand(program: Command): void {
  program
    .command('guest-link')
    .summary('Connect a guest to the host, over standard input and output.')
    .description("Connect standard input and output to the host, as the target of a guest's --dial.")
    .action(async () => {
      const host = await tunnelToHost(homeFolder(), process.env);
      splice(stdioStream(), host);
    });
}
