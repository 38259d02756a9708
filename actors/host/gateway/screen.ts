import type { GatewayMessage, Hover } from '../../../protocol/panel-state.ts';
import type { Room } from '../../../protocol/viewer.ts';
import type { ScreencastClient, LivePage, Picture } from '../../adapters/page/live.ts';

/** One is being drawn while the next is on its way. More would only add delay. */
const MAX_UNPAINTED = 2;

interface Outlet {
  say(message: GatewayMessage): void;
  sendPicture(jpeg: Uint8Array): void;
}

/** The page that one viewer sees. A viewer that cannot keep up gets the newest picture when it is ready for one. */
export class Screen implements ScreencastClient {
  #showing: { page: LivePage; over: AbortController; stop: () => void } | undefined;
  /** The pages whose viewports have followed this viewer. */
  readonly #fitted = new Set<LivePage>();
  #waiting: Picture | undefined;
  #unpainted = 0;
  #announced = '';
  #hovered = '';

  constructor(private readonly outlet: Outlet) {}

  get page(): LivePage | undefined {
    return this.#showing?.page;
  }

  /** Aborts when this page is no longer on show. */
  whileShowing(tab: string): AbortSignal {
    return this.#showing?.page.id === tab ? this.#showing.over.signal : AbortSignal.abort();
  }

  show(page: LivePage | undefined, room: Room | undefined): void {
    if (page === this.page) return;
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

  /** Gives agents their usual viewport back, on the pages for which `which` holds. */
  unfit(which: (page: LivePage) => boolean = () => true): void {
    for (const page of this.#fitted) if (which(page) && this.#fitted.delete(page)) page.fit(undefined);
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
    if (this.#hovered !== (this.#hovered = JSON.stringify(hover))) this.outlet.say({ type: 'hover', hover });
  }

  copied(text: string): void {
    this.outlet.say({ type: 'copied', text });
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
      this.outlet.say({ type: 'picture', tab, width, height });
    this.#waiting = undefined;
    this.#unpainted += 1;
    this.outlet.sendPicture(jpeg);
  }
}
