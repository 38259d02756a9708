import type {
  Found,
  GatewayMessage,
  Hover,
  PanelState,
  SiteInformation,
  TabState,
} from '../../../protocol/panel-state.ts';
import type { ViewerMessage } from '../../../protocol/viewer.ts';
import { Socket } from './socket.ts';

export type PictureHeader = Extract<GatewayMessage, { type: 'picture' }>;

interface Listener {
  /** Called on each new connection, when the gateway knows nothing of this viewer yet. */
  welcomed(): void;
  changed(): void;
  picture(jpeg: Blob, of: PictureHeader): void;
  copied(text: string): void;
  findOffered(isKept: boolean): void;
  notice(text: string): void;
}

/** A panel's connection to the gateway, and the latest state received from it. */
export class GatewayConnection {
  state: PanelState | undefined;
  hover: Hover = { cursor: 'default' };
  found: Found | undefined;
  site: { tab: string; site: SiteInformation } | undefined;
  /** The attempts that have failed since the last connection. */
  failures = 0;
  devToolsOrigin = '';
  readonly icons = new Map<string, string | undefined>();
  #src = '';
  #socket: Socket | undefined;
  #key: string | undefined;
  #pictureHeader: PictureHeader | undefined;

  constructor(private readonly listener: Listener) {}

  get isConnected(): boolean {
    return this.#key !== undefined;
  }

  get tab(): TabState | undefined {
    return this.state?.tabs.find(({ id }) => id === this.state?.shown);
  }

  /** An empty `src` only disconnects. */
  connect(src: string): void {
    if (src === this.#src) return;
    this.#socket?.close();
    this.#socket = this.#key = this.state = undefined;
    [this.#src, this.failures] = [src, 0];
    if (!src) return;
    if (!/^wss?:\/\//.test(src)) throw new Error('<porthole-panel src> takes what workspace.panelUrl() gives.');
    this.#socket = new Socket(() => src, {
      received: (data) => this.#receive(data),
      lost: (failures) => {
        [this.#key, this.failures] = [undefined, failures];
        this.listener.changed();
      },
    });
  }

  send(message: ViewerMessage): void {
    this.#socket?.send(message);
  }

  /** Returns the URL of one of this viewer's HTTP resources. */
  urlOf(path: string): URL {
    return new URL(`/viewer/${this.#key ?? ''}/${path}`, this.#src.replace(/^ws/, 'http'));
  }

  /** Rejects with the gateway's error message. */
  async fetch(path: string, options?: RequestInit): Promise<Response> {
    const response = await fetch(this.urlOf(path), options);
    if (!response.ok) throw new Error(await response.text());
    return response;
  }

  #receive(data: string | Blob): void {
    if (data instanceof Blob) return this.#pictureHeader && this.listener.picture(data, this.#pictureHeader);
    const message = JSON.parse(data) as GatewayMessage;
    switch (message.type) {
      case 'picture':
        return void (this.#pictureHeader = message);
      case 'copied':
        return this.listener.copied(message.text);
      case 'notice':
        return this.listener.notice(message.text);
      case 'find.offered':
        return this.listener.findOffered(message.isKept);
      case 'found':
        this.found = message.found;
        break;
      case 'welcome':
        [this.#key, this.failures] = [message.key, 0];
        this.devToolsOrigin = message.devToolsOrigin;
        this.icons.clear();
        this.found = undefined;
        this.listener.welcomed();
        break;
      case 'state':
        this.state = message.state;
        for (const tab of this.icons.keys())
          if (!message.state.tabs.some(({ id }) => id === tab)) this.icons.delete(tab);
        break;
      case 'icon':
        this.icons.set(message.tab, message.dataUrl);
        break;
      case 'hover':
        this.hover = message.hover;
        break;
      case 'site':
        this.site = message;
    }
    this.listener.changed();
  }
}
