import { z } from 'zod';
import { optional } from '../cdp/session.ts';
import { Gone, type World } from '../frames/world.ts';
import type { Interception, PickerCall } from '../page-world/file-pickers.ts';
import source from '../page-world/file-pickers.ts?script';

const pickerCall = z.object({ takesFolder: z.boolean(), multiple: z.boolean() });

/** The host's end of page-world/file-pickers.ts. The page can forge its answers, and then only spoils its own upload. */
export class FilePickers {
  private constructor(
    private readonly world: World,
    private readonly objectId: string,
  ) {}

  /** Intercepts the pickers in the window of the element `id`, until `restore` is called. */
  static async intercept(world: World, id: number): Promise<FilePickers> {
    const functionDeclaration = `function () { ${source}; return script.interceptPickers() }`;
    const { result } = await world.withPageHandle(id, (objectId) =>
      world.session.send('Runtime.callFunctionOn', { objectId, functionDeclaration }),
    );
    if (!result.objectId) throw new Gone();
    return new FilePickers(world, result.objectId);
  }

  /** Stays pending until the page calls a picker. */
  async called(): Promise<PickerCall | undefined> {
    return pickerCall.safeParse(await this.#read('called')).data;
  }

  async wasAnswered(): Promise<boolean> {
    return Boolean(await this.#read('answered'));
  }

  restore(): void {
    const { world, objectId } = this;
    world.session.sendMayFail('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: 'function () { this.restore() }',
    });
    world.session.sendMayFail('Runtime.releaseObject', { objectId });
  }

  async #read(name: keyof Interception): Promise<unknown> {
    const reply = await optional(
      this.world.session.send('Runtime.callFunctionOn', {
        objectId: this.objectId,
        functionDeclaration: `function () { return this.${name} }`,
        awaitPromise: true,
        returnByValue: true,
      }),
    );
    return reply?.result.value;
  }
}
