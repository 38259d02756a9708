#!/usr/bin/env node
// The entry point, built as `dist/porthole.js`. It loads no more than the command line needs.
import manifest from '../../package.json' with { type: 'json' };

const [command, ...words] = process.argv.slice(2);

async function launch(): Promise<void> {
  if (command === 'call' && (await (await import('./call/quick-call.ts')).quickCall(words))) return;
  if (command === 'mcp') await (await import('./head-start.ts')).startHostAhead(words);
  (await import('./run-command.ts')).runCommand(command);
}

// That is how the bundle loads Node's modules.
if (Object.hasOwn(process, 'getBuiltinModule')) void launch();
else {
  console.error(`Porthole needs Node ${manifest.engines.node}. Upgrade Node, and run it again.`);
  process.exitCode = 1;
}
