// An Electron app with the agent's browser beside it. Copy this folder into a project that has porthole-browser, and run:
//   npm install electron
//   npx electron electron/main.mjs
// This example has not been run in Electron.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, BrowserWindow } from 'electron';
import { createHost } from 'porthole-browser';

// A home has one host, so a second copy of the app could not start its own.
if (!app.requestSingleInstanceLock()) app.exit();

// Electron is not ready until this module has finished, so this must not be awaited at the top level.
app.whenReady().then(async () => {
  const host = await createHost({ home: join(app.getPath('userData'), 'porthole') });
  app.once('will-quit', (event) => {
    event.preventDefault();
    host.close().finally(() => app.exit());
  });

  const workspace = host.workspace('my-project');
  const session = workspace.session('first-chat');
  await session.focus();

  const window = new BrowserWindow({ width: 1280, height: 800 });
  await window.loadFile(fileURLToPath(new URL('index.html', import.meta.url)), {
    query: { src: await workspace.panelUrl({ origin: 'file://' }) },
  });

  // This stands in for your agent.
  await session.call('navigate', { url: 'data:text/html,<h1>Hello from the agent</h1>' });
});
