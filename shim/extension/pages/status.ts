import { html, type TemplateResult } from 'lit';
import { report, type ConnectionStatus, type Report } from '../state.ts';
import type { RunCommand } from '../../../protocol/runs.ts';

const RECONNECT_MS = 500;

const STATUS_TEXT: Record<ConnectionStatus, [tone: 'good' | 'idle' | 'bad', title: string, advice: string]> = {
  connected: ['good', 'Connected', 'Agents can hand tasks to the tab that you have selected.'],
  waiting: ['idle', 'Waiting for Porthole', 'It listens once an agent has started "porthole mcp --browser mine".'],
  unpaired: ['idle', 'Not paired', 'Run "porthole pairing-key", and paste the key into the settings.'],
  off: ['idle', 'Switched off', 'No agent can reach this browser.'],
  wrongKey: ['bad', 'Wrong pairing key', 'Run "porthole pairing-key", and paste the key into the settings again.'],
  impostor: [
    'bad',
    'That is not your Porthole',
    'What listens at this address does not hold the key. It was lent nothing.',
  ],
  busy: ['bad', 'Another browser is connected', 'Switch the extension off there to use this one.'],
  otherVersion: ['bad', 'Different versions', 'Run "porthole setup extension", and load the folder that it names.'],
};

export function statusView(status: ConnectionStatus): TemplateResult {
  const [tone, title, advice] = STATUS_TEXT[status];
  const parts = advice.split('"').map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
  return html`<div class="status ${tone}" role="status"><strong>${title}</strong><span>${parts}</span></div>`;
}

/** Subscribes to the service worker's reports, across its restarts. Returns a function that sends it a command. */
export function follow(onReport: (latest: Report) => void): (command: RunCommand) => void {
  let port: chrome.runtime.Port;
  const connect = () => {
    port = chrome.runtime.connect();
    port.onMessage.addListener((message) => onReport(report.parse(message)));
    port.onDisconnect.addListener(() => setTimeout(connect, RECONNECT_MS));
  };
  connect();
  return (command) => port.postMessage(command);
}
