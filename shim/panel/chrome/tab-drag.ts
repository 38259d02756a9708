// Reorders the tab strip by dragging. Positions are along the strip's content, so that it may scroll meanwhile.

/** A press that moves less than this is a click. */
const DRAG_FROM_PIXELS = 6;
/** The strip scrolls, by this much each frame, while the pointer is this near to one of its ends. */
const [SCROLL_PIXELS, EDGE_PIXELS] = [8, 16];

/** Follows a press on a pill. If that becomes a drag, `drop` gets the pill's new index. A finger scrolls instead. */
export function followDrag(press: PointerEvent, drop: (index: number) => void): void {
  const { currentTarget: pill, target } = press;
  if (!(pill instanceof HTMLElement) || press.button !== 0 || press.pointerType === 'touch') return;
  if (target instanceof Element && target.matches('input:focus')) return;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let drag: Drag | undefined;
  const end = (isDropped: boolean) => {
    listening.abort();
    const index = drag?.end();
    if (isDropped && index !== undefined) drop(index);
  };
  const moved = ({ clientX, buttons }: PointerEvent) => {
    const strip = pill.parentElement;
    if (!strip || !buttons) return end(false);
    if (!drag && strip.childElementCount > 1 && Math.abs(clientX - press.clientX) >= DRAG_FROM_PIXELS) {
      // The capture also keeps the release from clicking the button that was pressed.
      pill.setPointerCapture(press.pointerId);
      drag = new Drag(strip, pill, press.clientX);
    }
    drag?.moveTo(clientX);
  };
  const pressedKey = (event: KeyboardEvent) => {
    if (!drag || event.key !== 'Escape') return;
    event.stopPropagation();
    end(false);
  };
  addEventListener('pointermove', moved, options);
  addEventListener('pointerup', () => end(true), options);
  addEventListener('pointercancel', () => end(false), options);
  addEventListener('keydown', pressedKey, options);
}

class Drag {
  readonly #others: { element: HTMLElement; middle: number; isBefore: boolean }[];
  readonly #left: number;
  /** Where the pointer holds the pill, from its left edge. */
  readonly #grip: number;
  readonly #contentWidth: number;
  #index = 0;
  #scrolling = 0;

  constructor(
    private readonly strip: HTMLElement,
    private readonly pill: HTMLElement,
    clientX: number,
  ) {
    this.#grip = clientX - pill.getBoundingClientRect().left;
    // This class unsticks the active pill, so it comes before the offsets are read.
    strip.classList.add('reordering');
    pill.dataset.dragged = '';
    this.#left = pill.offsetLeft;
    this.#contentWidth = strip.scrollWidth;
    this.#others = [...strip.querySelectorAll<HTMLElement>('.pill:not([data-dragged])')].map((element) => ({
      element,
      middle: element.offsetLeft + element.offsetWidth / 2,
      isBefore: element.offsetLeft < this.#left,
    }));
  }

  moveTo(clientX: number): void {
    const { strip, pill } = this;
    const box = strip.getBoundingClientRect();
    const width = pill.offsetWidth;
    const left = clientX - this.#grip - box.left + strip.scrollLeft;
    const stride = width + parseFloat(getComputedStyle(strip).columnGap);
    pill.style.translate = `${Math.max(0, Math.min(left, this.#contentWidth - width)) - this.#left}px`;
    this.#index = 0;
    for (const { element, middle, isBefore } of this.#others) {
      const comesBefore = middle < (isBefore ? left : left + width);
      if (comesBefore) this.#index += 1;
      element.style.translate = `${(Number(isBefore) - Number(comesBefore)) * stride}px`;
    }
    cancelAnimationFrame(this.#scrolling);
    const direction = Number(clientX > box.right - EDGE_PIXELS) - Number(clientX < box.left + EDGE_PIXELS);
    if (!direction) return;
    this.#scrolling = requestAnimationFrame(() => {
      strip.scrollLeft += direction * SCROLL_PIXELS;
      this.moveTo(clientX);
    });
  }

  /** Returns the index at which the pill was let go. */
  end(): number {
    cancelAnimationFrame(this.#scrolling);
    this.strip.classList.remove('reordering');
    delete this.pill.dataset.dragged;
    for (const element of [this.pill, ...this.#others.map(({ element }) => element)]) element.style.translate = '';
    return this.#index;
  }
}
