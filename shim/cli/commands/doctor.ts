import type { Command } from 'commander';

export function doctorCommand(program: Command): void {
  program
    .command('doctor')
    .description("Check Porthole's dependencies, and say how to fix what is wrong.")
    .option('--json', 'print the findings as JSON')
    .action(async ({ json = false }: { json?: boolean }) => {
      const { doctor } = await import('../doctor/doctor.ts');
      if (!(await doctor({ json }))) process.exitCode = 1;
    });
}
