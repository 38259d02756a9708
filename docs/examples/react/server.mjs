// A React app with the agent's browser beside it. Copy this folder into a project that has porthole-browser, and run:
//   npm install react react-dom vite
//   node react/server.mjs
import { fileURLToPath } from 'node:url';
import { connectHost } from 'porthole-browser';
import { createServer } from 'vite';

const vite = await createServer({ root: fileURLToPath(new URL('.', import.meta.url)), server: { host: '127.0.0.1' } });
await vite.listen();
const { origin } = new URL(vite.resolvedUrls.local[0]);

const host = await connectHost();
const workspace = host.workspace('my-project');
const session = workspace.session('first-chat');
await session.focus();

// This stands in for your agent.
await session.call('navigate', { url: process.argv[2] ?? 'data:text/html,<h1>Hello from the agent</h1>' });

// The panel's URL is the key to the browser, so no route serves it. Your app would send it to a signed-in person.
console.log(`Open ${origin}/#${encodeURIComponent(await workspace.panelUrl({ origin }))}`);
