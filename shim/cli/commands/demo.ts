import type { Command } from 'commander';
import type { DemoOptions } from '../demo/demo.ts';

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description('Watch an MCP client sign up on a bundled page, and find the request that fails.')
    .option('--screenshot <file>', 'where to save the screenshot', 'porthole-demo.png')
    .option('--open', 'show the demo in the panel, and stay open (the default in a terminal)')
    .option('--no-open', 'only print the steps')
    .action(async (options: DemoOptions) => (await import('../demo/demo.ts')).demo(options));
}
