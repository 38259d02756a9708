import { once } from 'node:events';
import { createServer, type Server } from 'node:http';

const PAGE = `<!doctype html>
<html lang="en">
<title>Harbour: sign up</title>
<link rel="icon" href="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><circle cx='8' cy='8' r='5.5' fill='none' stroke='%230b6bcb' stroke-width='3'/></svg>">
<style>
  body { margin: 0; padding-top: 16vh; display: grid; justify-content: center; background: #eef3f8; color: #15222e; font: 16px/1.5 system-ui, sans-serif }
  main { width: min(340px, 76vw); padding: 28px 32px; border-radius: 16px; background: white; box-shadow: 0 8px 32px #15222e1f }
  h1 { margin: 0 0 8px; font-size: 24px }
  label { display: block; margin: 14px 0; font-size: 14px; font-weight: 600 }
  input, button { box-sizing: border-box; width: 100%; margin-top: 4px; padding: 10px 12px; border-radius: 8px; font: 400 16px system-ui, sans-serif }
  input { border: 1px solid #b9c6d2 }
  button { border: 0; background: #0b6bcb; color: white; font-weight: 600; cursor: pointer }
  p { margin: 16px 0 0; color: #146c43; font-weight: 600 }
  p:empty { display: none }
</style>
<main>
  <h1>Join Harbour</h1>
  <form>
    <label>Team name <input name="team" required></label>
    <label>Email <input name="email" type="email" required></label>
    <button>Create account</button>
  </form>
  <p role="status"></p>
</main>
<script>
  document.querySelector('form').onsubmit = async (event) => {
    event.preventDefault();
    const form = new URLSearchParams(new FormData(event.target));
    await fetch('/api/accounts', { method: 'POST', body: form });
    await fetch('/api/welcome-mail', { method: 'POST', body: form });
    document.querySelector('p').textContent = 'Welcome, ' + form.get('team') + '. Check your inbox.';
  };
</script>
</html>`;

/** A sign-up page with one planted fault: the welcome mail fails, and the page says that all went well. */
export async function serveDemoSite(): Promise<Server> {
  const server = createServer(({ url }, response) => {
    const json = { 'content-type': 'application/json' };
    if (url === '/api/accounts') response.writeHead(201, json).end('{"id":1}');
    else if (url === '/api/welcome-mail') response.writeHead(500, json).end('{"error":"SMTP_HOST is not set"}');
    else
      response
        .writeHead(url === '/' ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' })
        .end(url === '/' ? PAGE : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
