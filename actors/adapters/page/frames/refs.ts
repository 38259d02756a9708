import type { PageElement, World } from './world.ts';

const MAX_REFS = 200_000;

/** The number in a ref, written as `e12`, `@e12`, `ref=e12` or `[ref=e12]`. */
export function parseRef(selector: string): number | undefined {
  const digits = /^(?:@?e(\d+)|ref\s*=\s*@?e(\d+)|\[ref=@?e(\d+)\])$/.exec(selector.trim())?.slice(1).join('');
  return digits ? Number(digits) : undefined;
}

/** The elements that agents have been shown in one browser. An element gets its number when it is first shown. */
export class Refs {
  readonly #elements = new Map<number, PageElement>();
  readonly #worlds = new WeakSet<World>();

  constructor(private readonly nextRef: () => number) {}

  find(ref: number): PageElement | undefined {
    return this.#elements.get(ref);
  }

  show({ world, id }: PageElement): string {
    const ref = world.refs.get(id) ?? this.#add(world, id);
    return `@e${ref}`;
  }

  #add(world: World, id: number): number {
    const ref = this.nextRef();
    world.refs.set(id, ref);
    if (world.ended.signal.aborted) return ref;
    this.#elements.set(ref, { world, id });
    if (!this.#worlds.has(world)) {
      this.#worlds.add(world);
      world.ended.signal.addEventListener('abort', () => world.refs.forEach((old) => this.#elements.delete(old)));
    }
    if (this.#elements.size > MAX_REFS) this.#forgetOlderHalf();
    return ref;
  }

  #forgetOlderHalf(): void {
    for (const [ref, { world, id }] of this.#elements) {
      if (this.#elements.size <= MAX_REFS / 2) return;
      this.#elements.delete(ref);
      world.refs.delete(id);
    }
  }
}
