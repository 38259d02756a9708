// Scripts that few calls need. Each is sent to a document's isolated world when it is first called there.
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ownScript } from '../../../../protocol/config/own-command.ts';
import type { World } from './world.ts';

/** A library in `dist/vendor/`, and the global variable that it defines. */
interface Vendored {
  file: string;
  global: string;
}

/** An element's id is a global variable in every world, and a library would take these for a module loader's. */
const HIDDEN_GLOBALS = 'define, module, exports, require, process, global, setImmediate';

type Functions<Module> = { [Name in keyof Module]: (...args: never[]) => unknown };

export class OnDemand<Module extends Functions<Module>> {
  readonly #loaded = new WeakMap<World, ReturnType<World['extend']>>();

  /**
   * `script` is a `?script` import of a module that exports `connect`, from in-page/on-demand.ts. With a `library`, it
   * also exports `useLibrary`, which gets a function that takes a `setTimeout` and returns the library.
   */
  constructor(
    private readonly script: string,
    private readonly library?: Vendored,
  ) {}

  async call<Name extends keyof Module & string>(
    world: World,
    name: Name,
    ...args: Parameters<Module[Name]>
  ): Promise<Awaited<ReturnType<Module[Name]>>> {
    const loading = this.#loaded.get(world) ?? this.#load(world);
    this.#loaded.set(world, loading);
    const invoke = await loading.catch((error: unknown) => {
      this.#loaded.delete(world);
      throw error;
    });
    // The result has crossed the protocol as JSON, which has no types.
    return (await invoke(name, args)) as Awaited<ReturnType<Module[Name]>>;
  }

  async #load(world: World): ReturnType<World['extend']> {
    const library = this.library ? `script.useLibrary(${await loaderOf(this.library)});` : '';
    return world.extend(`${this.script}; script.connect(this); ${library} return script`);
  }
}

async function loaderOf({ file, global }: Vendored): Promise<string> {
  const source = await readFile(join(dirname(ownScript()), 'vendor', file), 'utf8');
  return `function (setTimeout, ${HIDDEN_GLOBALS}) { ${source}\n; return ${global} }`;
}
