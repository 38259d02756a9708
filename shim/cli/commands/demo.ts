import type { Command } from 'commander';
import type { DemoOptions } from '../demo/demo.ts';

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description('Watch a scripted agent find a bug in a sample site.')
    .option('--screenshot <file>', 'where to save the screenshot', 'porthole-demo.png')
    .option('--report <folder>', 'where to save the report, the video and the test', 'porthole-demo')
    .option('--open', 'show the demo in the panel, open its report, and stay open (the default in a terminal)')
    .option('--no-open', 'only print the steps')
    .action(async (options: DemoOptions) => (await import('../demo/demo.ts')).demo(options));
}
