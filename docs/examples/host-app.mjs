// A host app: a page of your own, with the agent's browser beside it. Run it with: node docs/examples/host-app.mjs
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connectHost } from 'porthole-browser';

const host = await connectHost();
const workspace = host.workspace('my-project');
const session = workspace.session('first-chat');
await session.focus();
host.subscribe((event) => event.type === 'call' && console.log(`${event.call.session}: ${event.call.tool}`));

const server = createServer();
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;
const script = readFileSync(new URL(import.meta.resolve('porthole-browser/panel.js')));
const page = `<!doctype html><title>My app</title><script type="module" src="/panel.js"></script>
  <body style="display: flex; height: 100vh; margin: 0">
  <main style="flex: 1; padding: 1em"><h1>My app</h1><porthole-globe></porthole-globe></main>
  <porthole-panel src="${await workspace.panelUrl({ origin })}"></porthole-panel>`;

// The page holds the key to the browser, so it is served only to whoever was given this path.
const path = `/${crypto.randomUUID()}`;
server.on('request', ({ url }, response) => {
  if (url === '/panel.js') response.writeHead(200, { 'content-type': 'text/javascript' }).end(script);
  else if (url === path) response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
  else response.writeHead(404).end();
});
console.log(`Open ${origin}${path}\nGive your agent this MCP server: ${JSON.stringify(await session.mcpConfig())}`);
