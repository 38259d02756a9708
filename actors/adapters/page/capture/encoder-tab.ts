// Has Chromium draw and encode a recording's clips, in a hidden tab that has no site, opener or id.
import { z } from 'zod';
import type { SidecarFiles } from '../../sidecar/sidecar.ts';
import type { HiddenTab } from '../cdp/hidden-tab.ts';
import type { Session } from '../cdp/session.ts';
import type { Capture, Clip, ClipEncoder, EncodedClip } from '../video.ts';
import type * as encoderPage from './encoder-page.ts';
import source from './encoder-page.ts?script';

type Api = typeof encoderPage;

const packets = z.array(z.object({ data: z.string(), isKey: z.boolean(), durationMs: z.number() }));
const picture = z.object({ webp: z.base64(), width: z.int(), height: z.int() });

export async function openEncoder(hidden: HiddenTab, files: Pick<SidecarFiles, 'putUpload'>): Promise<ClipEncoder> {
  // WebCodecs needs a secure context. `about:blank` is none, and an empty file is one that needs no network.
  const address = new URL('file:///');
  address.pathname = (await files.putUpload('encoder.html', [Buffer.from('<!doctype html>')])).replaceAll('%', '%25');
  const { session, close } = await hidden.open();
  try {
    session.sendMayFail('Runtime.runIfWaitingForDebugger');
    session.on('Inspector.targetCrashed', () => session.abandonCommands());
    const { errorText } = await session.send('Page.navigate', { url: address.href });
    if (errorText) throw new Error(errorText);
    await evaluate(session, `${source};globalThis.encoder = script;0`);
  } catch (error) {
    close();
    throw error;
  }
  return { encode: (clip) => encode(session, clip), close };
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
