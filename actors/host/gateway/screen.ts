import type { GatewayMessage, Hover } from '../../../protocol/panel-state.ts';
import type { Room } from '../../../protocol/viewer.ts';
import type { ScreencastClient, LivePage, Picture, Search } from '../../adapters/page/live.ts';

/** One frame is being painted while the next is in flight. More would only add latency. */
const MAX_UNPAINTED = 2;

interface ScreenOutput {
  send(message: GatewayMessage): void;
  sendPicture(jpeg: Uint8Array): void;
}

/** Streams one page to one viewer. A slow viewer skips frames, and gets the newest when it is ready. */
export class Screen implements ScreencastClient {
  #showing: { page: LivePage; over: AbortController; stop: () => void } | undefined;
  /** The pages whose viewports were resized to fit this viewer. */
  readonly #fitted = new Set<LivePage>();
  #search: Search | undefined;
  #lastFound = '';
  #waiting: Picture | undefined;
  #unpainted = 0;
  #announced = '';
  #hovered = '';

  constructor(private readonly output: ScreenOutput) {}

  get page(): LivePage | undefined {
    return this.#showing?.page;
  }

  /** Returns a signal that aborts when this tab is no longer shown. */
  whileShowing(tab: string): AbortSignal {
    return this.#showing?.page.id === tab ? this.#showing.over.signal : AbortSignal.abort();
  }

  show(page: LivePage | undefined, room: Room | undefined): void {
    if (page === this.page) return;
    this.#endSearch();
    this.#showing?.stop();
    this.#showing?.over.abort();
    this.#showing = this.#waiting = undefined;
    this.#announced = '';
    if (!page) return;
    this.#fit(page, room);
    const showing = (this.#showing = { page, over: new AbortController(), stop: (): void => undefined });
    showing.stop = page.show(this);
  }

  fit(room: Room | undefined): void {
    if (this.page) this.#fit(this.page, room);
  }

  /** Restores the agents' usual viewport on the pages that match `which`. */
  unfit(which: (page: LivePage) => boolean = () => true): void {
    for (const page of this.#fitted) if (which(page) && this.#fitted.delete(page)) page.fit(undefined);
  }

  /** Finds text in the page that is shown. An empty query ends the search. */
  find(tab: string, query: string, step: number): void {
    const { page } = this;
    if (!query || page?.id !== tab) return this.#endSearch();
    this.#search ??= page.search((found) => {
      if (this.#lastFound !== (this.#lastFound = JSON.stringify(found ?? null)))
        this.output.send({ type: 'found', found });
    });
    this.#search.find(query, step);
  }

  picture(picture: Picture): void {
    this.#waiting = picture;
    this.#sendWaiting();
  }

  painted(): void {
    this.#unpainted = Math.max(0, this.#unpainted - 1);
    this.#sendWaiting();
  }

  hover(hover: Hover): void {
    if (this.#hovered !== (this.#hovered = JSON.stringify(hover))) this.output.send({ type: 'hover', hover });
  }

  copied(text: string): void {
    this.output.send({ type: 'copied', text });
  }

  notice(text: string): void {
    this.output.send({ type: 'notice', text });
  }

  #endSearch(): void {
    this.#search?.end();
    this.#search = undefined;
  }

  #fit(page: LivePage, room: Room | undefined): void {
    if (!room) return;
    this.#fitted.add(page);
    page.fit(room);
  }

  #sendWaiting(): void {
    const [picture, tab] = [this.#waiting, this.page?.id];
    if (!picture || !tab || this.#unpainted >= MAX_UNPAINTED) return;
    const { jpeg, width, height } = picture;
    if (this.#announced !== (this.#announced = `${tab} ${width} ${height}`))
      this.output.send({ type: 'picture', tab, width, height });
    this.#waiting = undefined;
    this.#unpainted += 1;
    this.output.sendPicture(jpeg);
  }
}
