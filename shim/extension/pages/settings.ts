import '../jitless.ts';
import { DEFAULT_URL, isBridgeUrl, loadSaved, type ConnectionStatus } from '../state.ts';
import { html, nothing, render } from 'lit';
import { PAIRING_KEY } from '../../../protocol/extension.ts';
import { follow, statusView } from './status.ts';

let saved = await loadSaved();
let status: ConnectionStatus = 'waiting';
let problem: string | undefined;
let isPinned = true;

/** Chrome tells of a change only from version 130, so this also runs whenever the page gets the focus back. */
async function checkPin(): Promise<void> {
  isPinned = (await chrome.action.getUserSettings()).isOnToolbar;
  draw();
}

const PIN_ADVICE = html`<section class="card pin">
  <h2>Pin Porthole to the toolbar</h2>
  <p>
    Open the puzzle-piece menu beside the address bar, and press the pin next to Porthole. Its button then shows when a
    question waits for you.
  </p>
</section>`;

async function save(change: Partial<typeof saved>): Promise<void> {
  await chrome.storage.local.set(change);
  saved = await loadSaved();
  draw();
}

function submit(event: SubmitEvent): void {
  event.preventDefault();
  const form = new FormData(event.target instanceof HTMLFormElement ? event.target : undefined);
  const typed = (name: string) =>
    form
      .getAll(name)
      .filter((value) => typeof value === 'string')
      .join()
      .trim();
  const [url, key] = [typed('url') || DEFAULT_URL, typed('key').toLowerCase()];
  problem = undefined;
  if (!isBridgeUrl(url)) problem = `The address must be on this machine, as ${DEFAULT_URL} is.`;
  else if (!PAIRING_KEY.test(key)) problem = 'A pairing key has 64 letters and digits. Copy the whole of it.';
  else void save({ url, key });
  draw();
}

function draw(): void {
  const page = html`
    <main class="settings">
      <header>
        <img src="icon-128.png" alt="" />
        <h1>Porthole</h1>
        <label class="switch">
          Lend tabs to agents
          <input
            type="checkbox"
            role="switch"
            .checked=${saved.enabled}
            @change=${() => void save({ enabled: !saved.enabled })}
          />
        </label>
      </header>
      ${statusView(status)} ${isPinned ? nothing : PIN_ADVICE}
      <form class="card" @submit=${submit}>
        <label for="key">Pairing key</label>
        <input id="key" name="key" type="password" autocomplete="off" aria-describedby="hint" .value=${saved.key} />
        <p id="hint" class="hint">Run <code>porthole pairing-key</code> to see it. It never leaves this browser.</p>
        <label for="url">Address</label>
        <input id="url" name="url" spellcheck="false" .value=${saved.url} />
        ${problem ? html`<p class="problem" role="alert">${problem}</p>` : nothing}
        <button class="primary">Save and connect</button>
      </form>
      <section class="card">
        <h2>What a paired agent can do</h2>
        <ul>
          <li>Read the tab that you have selected when its task begins, and tabs that the task opens.</li>
          <li>Click, type, navigate or submit only once you permit it, for each site, in the side panel.</li>
          <li>Never export your cookies or storage. A script that you permit can read all that its page can.</li>
        </ul>
      </section>
    </main>
  `;
  render(page, document.body);
}

addEventListener('focus', () => void checkPin());
if ('onUserSettingsChanged' in chrome.action) chrome.action.onUserSettingsChanged.addListener(() => void checkPin());
void checkPin();

follow((report) => {
  status = report.status;
  draw();
});
