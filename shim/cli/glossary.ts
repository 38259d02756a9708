/** Porthole's own words, and those of what it runs on. */
const WORDS = {
  MCP: "The protocol by which an agent's app (a client) uses tools.",
  host: 'The background process that runs browsers. It starts by itself.',
  workspace: "One project's browser and settings.",
  session: "One agent's conversation, which has a tab of its own.",
  panel: 'The window in which you watch and use the browser.',
  guest: 'An agent in a VM or container, whose browser is on this machine.',
  fleet: 'Hosts on several machines, which share the work.',
  NATS: "The message server between Porthole's processes (nats-server).",
  bubblewrap: 'The Linux program that keeps a browser away from your files.',
  journal: "The host's record of browsers and tabs starting and ending.",
};

/** Returns a section that explains those of the words which `help` uses, or nothing. */
export function explainWords(help: string): string {
  const used = Object.entries(WORDS).filter(([word]) =>
    new RegExp(`\\b(${word}|${word.toLowerCase()})s?\\b`).test(help),
  );
  return used.length > 0
    ? ['\nWords:', ...used.map(([word, meaning]) => `  ${word.padEnd(12)}${meaning}`)].join('\n')
    : '';
}
