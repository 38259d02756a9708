import { once } from 'node:events';
import { createServer } from 'node:http';
import { cleanUpLater } from './clean-up.ts';

/**
 * Serves `pages` on loopback until the test ends. A page is HTML or a request handler; `*` stands for any other path.
 * `other` is the same server as a different site, and `{{other}}` in HTML stands for it.
 */
export async function serve(pages) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    const page = pages[new URL(request.url, 'http://site').pathname] ?? pages['*'];
    if (typeof page === 'function') return page(request, response);
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
    response.end(page ? `<!doctype html>${page.replaceAll('{{other}}', site.other)}` : 'Not found');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const site = { url: `http://127.0.0.1:${port}`, other: `http://localhost:${port}`, port, requests, server };
  cleanUpLater(() => {
    server.closeAllConnections();
    server.close();
  });
  return site;
}
