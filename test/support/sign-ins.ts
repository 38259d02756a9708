import { serve } from './site.ts';

const OPEN_DATABASE = `const database = await new Promise((done) => {
  const request = indexedDB.open('app');
  request.onupgradeneeded = () => request.result.createObjectStore('tokens');
  request.onsuccess = () => done(request.result);
});`;

/** Page script that stores a secret in every place where sites keep a sign-in. */
export const SIGN_IN = `${OPEN_DATABASE}
  await fetch('/sign-in');
  localStorage.token = 'canary-local';
  const writing = database.transaction('tokens', 'readwrite');
  writing.objectStore('tokens').put('canary-indexed', 'token');
  await new Promise((done) => (writing.oncomplete = done));`;

export const CLEAR_STORAGE = `${OPEN_DATABASE}
  localStorage.clear();
  const writing = database.transaction('tokens', 'readwrite');
  writing.objectStore('tokens').clear();
  await new Promise((done) => (writing.oncomplete = done));`;

export const WHO_AM_I = `${OPEN_DATABASE}
  const reading = database.transaction('tokens').objectStore('tokens').get('token');
  await new Promise((done) => (reading.onsuccess = done));
  const cookies = (await (await fetch('/cookies')).text()).split('; ').filter(Boolean).sort();
  const seenByScripts = document.cookie.includes('session');
  ({ cookies, seenByScripts, local: localStorage.token ?? null, indexed: reading.result ?? null })`;

export const SIGNED_OUT = { cookies: [], seenByScripts: false, local: null, indexed: null };
export const SIGNED_IN = {
  cookies: ['remember=canary-lasting', 'session=canary-session'],
  seenByScripts: false,
  local: 'canary-local',
  indexed: 'canary-indexed',
};

export async function signInSite() {
  let last;
  const cookies = ['session=canary-session; HttpOnly; SameSite=Strict', 'remember=canary-lasting; Max-Age=9999'];
  const site = await serve({
    '/': 'App',
    '/sign-in': (_, response) => response.setHeader('set-cookie', cookies).end(),
    '/cookies': (request, response) =>
      response.setHeader('content-type', 'text/plain').end((last = request.headers.cookie ?? '')),
  });
  return { ...site, lastCookies: () => last };
}
