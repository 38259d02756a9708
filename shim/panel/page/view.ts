import type { Area } from '../../../protocol/panel-state.ts';
import type { PageInput, Room } from '../../../protocol/viewer.ts';
import { MAX_ROOM_PIXELS } from '../../../protocol/viewer-limits.ts';
import type { PictureHeader } from '../common/gateway-connection.ts';
import type { Shell } from '../common/shell.ts';
import { followDrops } from './drops.ts';
import { Keyboard } from './keyboard.ts';
import { followPointer, type Point } from './pointer.ts';

/** Each resize makes the page lay out again, so resizes are throttled to this interval during a drag. */
const RESIZE_EVERY_MS = 60;
/** The margin around a page whose viewport has a fixed size. */
const PINNED_MARGIN = 12;
const PREFERS_DARK = '(prefers-color-scheme: dark)';
const FINGER = `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24"><circle cx="12" cy="12" r="10" fill="#0005" stroke="#fffc" stroke-width="2"/></svg>`;
const FINGER_CURSOR = `url("data:image/svg+xml,${encodeURIComponent(FINGER)}") 12 12, pointer`;

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Record<string, string> = {}) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/**
 * The live page: its frames, its size and the person's input. Frames go straight to a canvas, bypassing Lit's
 * rendering.
 */
export class PageView {
  readonly element = element('div', {
    class: 'view',
    role: 'application',
    tabindex: '-1',
    'aria-label': 'Page',
    'aria-description': 'Every key goes to the page. F6 leaves it.',
  });
  readonly #canvas = element('canvas');
  readonly #keys = element('textarea', {
    'aria-label': 'Keyboard input',
    autocapitalize: 'off',
    autocomplete: 'off',
    spellcheck: 'false',
  });
  readonly #context = this.#canvas.getContext('bitmaprenderer', { alpha: false });
  #drawn: PictureHeader | undefined;
  #drawing = Promise.resolve();
  #room: Room | undefined;
  #resizing: ReturnType<typeof setTimeout> | undefined;
  #isOnScreen = true;
  #reported = '';

  constructor(private readonly shell: Shell) {
    const send = (input: PageInput) => this.#send(input);
    this.element.append(this.#canvas, this.#keys);
    this.element.addEventListener('focus', () => this.#keys.focus({ preventScroll: true }));
    new Keyboard(this.#keys, send, (problem) => shell.notices.show(problem));
    followDrops(this.element, shell, (event) => this.#locate(event));
    followPointer(this.element, {
      send,
      locate: (event) => this.#locate(event),
      scale: () => this.placement?.scale ?? 1,
      go: (move) => this.#drawn && shell.gateway.send({ type: 'go', tab: this.#drawn.tab, move }),
      pressed: (point) => {
        // An IME shows its candidates beside the focused field, which is the hidden text area.
        const { x, y } = this.inView({ ...point, width: 0, height: 0 });
        this.#keys.style.translate = `${x}px ${y}px`;
      },
    });
  }

  /** The rectangle of the shown tab's picture within the view, once there is a picture. */
  get placement(): (Area & { scale: number }) | undefined {
    const [drawn, room, { tab }] = [this.#drawn, this.#room, this.shell.gateway];
    if (!drawn || !room || drawn.tab !== tab?.id) return undefined;
    // A zoomed viewport is rounded up to whole pixels, so it may overhang by one.
    const margins = tab.pinned ? 2 * PINNED_MARGIN : tab.zoom === 1 ? 0 : -tab.zoom;
    const scale = Math.max(
      0.01,
      Math.min(tab.zoom, (room.width - margins) / drawn.width, (room.height - margins) / drawn.height),
    );
    const [width, height] = [drawn.width * scale, drawn.height * scale];
    const centre = (spare: number) => (tab.pinned ? Math.round(spare / 2) : 0);
    return { x: centre(room.width - width), y: centre(room.height - height), width, height, scale };
  }

  get pageSize(): { width: number; height: number } | undefined {
    return this.placement && this.#drawn;
  }

  /** Converts a rectangle from the page's viewport to the view's coordinates. */
  inView({ x, y, width, height }: Area): Area {
    const { x: left = 0, y: top = 0, scale = 1 } = this.placement ?? {};
    return { x: left + x * scale, y: top + y * scale, width: width * scale, height: height * scale };
  }

  /** Follows the view's size, density, colour scheme and visibility until `signal` aborts. */
  watch(signal: AbortSignal): void {
    const sizes = new ResizeObserver(() => this.#measure());
    const sight = new IntersectionObserver((entries) => {
      this.#isOnScreen = entries.at(-1)?.isIntersecting ?? true;
      this.report();
    });
    for (const observer of [sizes, sight]) {
      observer.observe(this.element);
      signal.addEventListener('abort', () => observer.disconnect());
    }
    document.addEventListener('visibilitychange', () => this.report(), { signal });
    matchMedia(PREFERS_DARK).addEventListener('change', () => this.report(), { signal });
    const followDensity = () => {
      this.#measure();
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', followDensity, {
        signal,
        once: true,
      });
    };
    followDensity();
  }

  /** `afresh` sends the report even if it has not changed, for a new connection. */
  report({ afresh = false } = {}): void {
    const room = this.#room && { ...this.#room, colorScheme: this.#colorScheme };
    const view = { type: 'view', visible: !document.hidden && this.#isOnScreen, room } as const;
    if (this.#reported !== (this.#reported = JSON.stringify(view)) || afresh) this.shell.gateway.send(view);
  }

  /** Pictures are decoded in parallel, and drawn in order. The gateway sends at most two ahead. */
  draw(jpeg: Blob, of: PictureHeader): void {
    const decoded = createImageBitmap(jpeg).catch(() => undefined);
    this.#drawing = this.#drawing.then(async () => {
      const bitmap = await decoded;
      this.shell.gateway.send({ type: 'painted' });
      if (!bitmap) return;
      const canvas = this.#canvas;
      if (canvas.width !== bitmap.width || canvas.height !== bitmap.height)
        [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
      this.#context?.transferFromImageBitmap(bitmap);
      if (this.#drawn === of) return;
      this.#drawn = of;
      void this.shell.redraw();
    });
  }

  /** Called whenever the panel is drawn. */
  arrange(): void {
    const { placement } = this;
    const { tab, hover, state } = this.shell.gateway;
    this.#canvas.style.cssText = placement ? boxStyle(placement) : 'display: none';
    this.element.classList.toggle('pinned', tab?.pinned === true);
    const cursor = tab?.device?.hasTouch ? FINGER_CURSOR : hover.cursor;
    this.element.style.cursor = tab && (state?.pick ?? state?.draft)?.tab === tab.id ? 'crosshair' : cursor;
    this.element.title = hover.tooltip ?? '';
    this.#describeSuggestions(tab?.question?.kind === 'suggestions' ? tab.question.active : undefined);
  }

  /** Lets a screen reader follow the list of suggestions, which never has the focus. */
  #describeSuggestions(active: number | undefined): void {
    const attributes = {
      'aria-controls': active !== undefined && 'suggestions',
      'aria-activedescendant': active !== undefined && active >= 0 && `suggestion-${active}`,
    };
    for (const [name, value] of Object.entries(attributes))
      if (value) this.#keys.setAttribute(name, value);
      else this.#keys.removeAttribute(name);
  }

  /** The panel's `theme`, or else the system's. */
  get #colorScheme(): 'light' | 'dark' {
    const { colorScheme } = getComputedStyle(this.element);
    const isDark = colorScheme.includes('dark') && (!colorScheme.includes('light') || matchMedia(PREFERS_DARK).matches);
    return isDark ? 'dark' : 'light';
  }

  #measure(): void {
    const [width = 0, height = 0] = [this.element.clientWidth, this.element.clientHeight].map((length) =>
      Math.min(length, MAX_ROOM_PIXELS),
    );
    if (!width || !height) return;
    this.#room = { width, height, density: devicePixelRatio };
    void this.shell.redraw();
    if (this.#resizing) return;
    this.report();
    this.#resizing = setTimeout(() => {
      this.#resizing = undefined;
      this.report();
    }, RESIZE_EVERY_MS);
  }

  /** Uses the canvas's rectangle on screen, so that a host app's zoom or transform has no effect. */
  #locate({ clientX, clientY, type, buttons }: MouseEvent): Point | undefined {
    const size = this.pageSize;
    if (!size) return undefined;
    const box = this.#canvas.getBoundingClientRect();
    const [across, down] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    const isInside = across >= 0 && across < 1 && down >= 0 && down < 1;
    const isDrag = type === 'mouseup' || (type === 'mousemove' && buttons !== 0);
    return box.width && (isInside || isDrag) ? { x: across * size.width, y: down * size.height } : undefined;
  }

  #send(input: PageInput): void {
    const { gateway } = this.shell;
    if (gateway.tab) gateway.send({ type: 'input', tab: gateway.tab.id, input });
  }
}

export const boxStyle = ({ x, y, width, height }: Area): string =>
  `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
