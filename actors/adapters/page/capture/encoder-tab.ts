// Has Chromium draw and encode a recording's clips, in a hidden tab that has no site, opener or id.
import { z } from 'zod';
import { ignore } from '../../../../protocol/abort.ts';
import type { SidecarFiles } from '../../sidecar/sidecar.ts';
import type { HiddenTab } from '../cdp/hidden-tab.ts';
import type { Session } from '../cdp/session.ts';
import type { BrowserOwner } from '../driver.ts';
import type { Capture, Clip, ClipEncoder, EncodedClip } from '../video.ts';
import type * as encoderPage from './encoder-page.ts';
import source from './encoder-page.ts?script';

type Api = typeof encoderPage;

const packets = z.array(z.object({ data: z.string(), isKey: z.boolean(), durationMs: z.number() }));
const picture = z.object({ webp: z.base64(), width: z.int(), height: z.int() });

export class EncoderTab implements ClipEncoder {
  #opened: ReturnType<HiddenTab['open']> | undefined;
  #loaded: Promise<Session> | undefined;

  constructor(
    private readonly hidden: HiddenTab,
    private readonly files: Pick<SidecarFiles, 'putUpload'>,
    private readonly owner: Pick<BrowserOwner, 'stayAwake'>,
  ) {}

  async encode(clip: Clip): Promise<EncodedClip> {
    const release = this.owner.stayAwake();
    try {
      return await encode(await (this.#loaded ??= this.#load()), clip);
    } finally {
      release();
    }
  }

  close(): void {
    this.#opened?.then(({ close }) => close(), ignore);
  }

  async #load(): Promise<Session> {
    const { session } = await (this.#opened = this.hidden.open());
    session.sendMayFail('Runtime.runIfWaitingForDebugger');
    session.on('Inspector.targetCrashed', () => session.abandonCommands());
    // WebCodecs needs a secure context. `about:blank` is none, and an empty file is one that needs no network.
    const path = await this.files.putUpload('encoder.html', [Buffer.from('<!doctype html>')]);
    const address = Object.assign(new URL('file:///'), { pathname: path.replaceAll('%', '%25') });
    const { errorText } = await session.send('Page.navigate', { url: address.href });
    if (errorText) throw new Error(`the encoder's page did not load (${errorText})`);
    await evaluate(session, `${source};globalThis.encoder = script;0`);
    return session;
  }
}

async function evaluate(session: Session, expression: string): Promise<unknown> {
  const options = { expression, awaitPromise: true, returnByValue: true };
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', options);
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description?.split('\n', 1).join());
  return result.value;
}

/** Each capture is a message of its own, so that an agent's commands are not held up behind a whole clip. */
async function encode(session: Session, clip: Clip): Promise<EncodedClip> {
  const call = <Name extends keyof Api>(name: Name, ...args: Parameters<Api[Name]>) =>
    evaluate(session, `encoder.${name}(...${JSON.stringify(args)})`);
  let shown: Capture | undefined;
  const show = async (capture: Capture | undefined) => {
    if (capture && capture !== shown) await call('show', capture);
    shown = capture;
  };

  await call('beginClip', clip.caption);
  for (const { capture, ...frame } of clip.frames) {
    await show(capture);
    await call('addFrame', frame);
  }
  const encoded = packets
    .parse(await call('endClip'))
    .map((packet) => ({ ...packet, data: Buffer.from(packet.data, 'base64') }));
  if (!clip.picture) return { packets: encoded };
  const { capture, ...marks } = clip.picture;
  await show(capture);
  return { packets: encoded, picture: picture.parse(await call('drawPicture', marks)) };
}
