// Preloaded into each server. `next dev` asks npm for its latest version, and has no setting that stops it.
const { fetch } = globalThis;

globalThis.fetch = async (input, options) => {
  const { hostname } = new URL(input.url ?? input);
  if (!['', '127.0.0.1', 'localhost'].includes(hostname))
    throw new TypeError(`Only loopback may be fetched: ${hostname}`);
  return fetch(input, options);
};
