import { PortholeError } from '../../../../protocol/errors.ts';
import type { PageState } from '../../../../protocol/panel-state.ts';
import type { DeviceChoice, InputOf, Room, ZoomStep } from '../../../../protocol/viewer.ts';
import { ZOOM_LEVELS } from '../../../../protocol/viewer-limits.ts';
import { deviceNamed } from '../actions/devices.ts';
import type { Tab } from '../tab/tab.ts';
import { keepsWheel } from './default-action.ts';
import type { Display } from './display.ts';
import type { Screencast } from './screencast.ts';

const DEVICES = { phone: deviceNamed('iPhone 15'), tablet: deviceNamed('iPad'), desktop: deviceNamed('desktop') };

/** A pinch takes this many pixels of wheel for one step. A mouse's notch has more, and is one step too. */
const WHEEL_STEP_PIXELS = 50;

/** What the person decides of a tab's viewport: the panel that it fits, its zoom, and the device that it emulates. */
export class Viewport {
  #room: Room | undefined;
  #zoom = 1;
  #isShown = false;
  #wheelSteps = 0;
  #isOfferingWheel = false;
  /** How far the wheel has turned since the page was last offered it. */
  #unofferedPixels = 0;

  constructor(
    private readonly tab: Tab,
    private readonly display: Display,
    private readonly screencast: Screencast,
    private readonly changed: () => void,
  ) {}

  get state(): Pick<PageState, 'pinned' | 'zoom' | 'device'> {
    const { zoom, current } = this.tab.emulation;
    const { pinned = false, device, width, height, isSizedByPerson = false } = current;
    const isSame = ([, each]: [string, typeof device]) =>
      each?.system === device?.system && each?.width === width && each.height === height;
    const choice = Object.entries(DEVICES).find(isSame)?.[0];
    const emulated = { name: device?.name, choice, width, height, hasTouch: Boolean(device?.system), isSizedByPerson };
    return { pinned, zoom, device: pinned ? emulated : undefined };
  }

  fit(room: Room | undefined): void {
    if (JSON.stringify(room) === JSON.stringify(this.#room)) return;
    this.#room = room;
    this.#apply();
  }

  setShown(isShown: boolean): void {
    this.#isShown = isShown;
    this.#askForDensity();
  }

  zoom(step: ZoomStep): void {
    if (this.tab.emulation.current.pinned)
      throw new PortholeError(
        'INVALID_ARGUMENT',
        'This tab has a fixed size. To zoom it, choose Panel in the More menu.',
      );
    this.#zoomBy({ in: 1, out: -1, reset: ZOOM_LEVELS.indexOf(1) - ZOOM_LEVELS.indexOf(this.#zoom) }[step]);
  }

  /** Takes a wheel event that was made with Control, and zooms unless the page handles it. */
  async wheel(input: InputOf<'wheel'>): Promise<void> {
    if (this.tab.dialogs.open) return;
    this.#wheelSteps -= Math.max(-1, Math.min(1, input.deltaY / WHEEL_STEP_PIXELS));
    this.#unofferedPixels += input.deltaY;
    if (this.#isOfferingWheel) return;
    const { pageScale } = this.screencast;
    const offered = { ...input, x: input.x / pageScale, y: input.y / pageScale, deltaY: this.#unofferedPixels };
    [this.#isOfferingWheel, this.#unofferedPixels] = [true, 0];
    const isKept = await keepsWheel(this.tab.frames.main, offered);
    this.#isOfferingWheel = false;
    const steps = Math.trunc(this.#wheelSteps);
    this.#wheelSteps = isKept ? 0 : this.#wheelSteps - steps;
    if (steps && !isKept && !this.tab.emulation.current.pinned) this.#zoomBy(steps);
  }

  /** Whatever else an agent emulates, such as a locale, stays. */
  async setDevice(choice: DeviceChoice): Promise<void> {
    const { emulation } = this.tab;
    const device = choice === 'panel' ? undefined : DEVICES[choice];
    const { width, height } = device ?? emulation.current;
    const size = { device, width, height, pinned: device !== undefined, isSizedByPerson: true };
    const applied = emulation.change({ ...emulation.current, ...size });
    this.tab.pointer = undefined;
    this.#askForDensity();
    this.changed();
    await applied;
  }

  #zoomBy(steps: number): void {
    const index = ZOOM_LEVELS.indexOf(this.#zoom) + steps;
    this.#zoom = ZOOM_LEVELS[Math.max(0, Math.min(index, ZOOM_LEVELS.length - 1))] ?? 1;
    this.#apply();
    this.screencast.restart();
  }

  #apply(): void {
    const { tab } = this;
    // The page is laid out again, so what an agent pointed at is no longer there.
    if (!tab.emulation.current.pinned) tab.pointer = undefined;
    tab.emulation.fit(this.#room, this.#zoom);
    this.#askForDensity();
    this.changed();
  }

  #askForDensity(): void {
    this.display.want(this.tab, this.#room?.density, this.#isShown ? this.tab.emulation.zoom : 1);
  }
}
