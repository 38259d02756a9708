// What the person's panel has changed about how a tab is drawn, which an agent would otherwise take for the page's doing.
import type { ViewChange } from '../../../../protocol/observations.ts';
import type { Emulation } from '../tab/emulation.ts';

interface View {
  /** Null if the person chose to have none, and undefined if the choice is not theirs. */
  device?: string | null;
  zoom: number;
  isDark: boolean;
}

const UNWATCHED: View = { zoom: 1, isDark: false };

export class ViewNews {
  readonly #told = new WeakMap<object, View>();

  constructor(private readonly emulation: Emulation) {}

  /** Returns how the view differs from what this reader was last told, and marks that as told. */
  take(reader: object): ViewChange | undefined {
    const { current, zoom, followsDarkPanel: isDark, hasTouch } = this.emulation;
    const { width, height, isSizedByPerson } = current;
    const device = isSizedByPerson ? (current.device?.name ?? null) : undefined;
    const told = this.#told.get(reader) ?? UNWATCHED;
    this.#told.set(reader, { device, zoom, isDark });
    const changes = {
      device: device === told.device ? undefined : device,
      zoom: zoom === told.zoom ? undefined : zoom,
      // An agent that emulates a scheme knows which the page has.
      isDark: isDark === told.isDark || current.colorScheme ? undefined : isDark,
    };
    const hasChanged = Object.values(changes).some((change) => change !== undefined);
    return hasChanged ? { ...changes, width, height, hasTouch } : undefined;
  }
}
