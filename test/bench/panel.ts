// How the panel feels: from a key to the frame that shows it, frames while scrolling, and traffic while nothing happens.
// The person's Chromium is driven over bare CDP, as a test driver would copy every picture to itself.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpus, loadavg } from 'node:os';
import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { connectOverPipe } from '../../actors/adapters/page/cdp/connection.ts';
import { scratchFolder } from '../support/files.ts';
import { newProject } from '../support/host.ts';
import { CHROMIUM, OFFLINE } from '../support/person.ts';
import { serve } from '../support/site.ts';

const KEYS = 40;
const LONE_KEYS = 9;
const SCROLL_MS = 4_000;
const IDLE_MS = 5_000;
/** The goal for the median from a key to its painted frame, by the screen's density. */
const GOAL_MS = { 1: 40, 2: 60 };

const SECTION = `<h2>Section</h2><p>${'The quick brown fox jumps over the lazy dog, and then does it again. '.repeat(8)}</p>`;

/** Each key turns a corner from black to white or back, which is how its frame is known. */
const ARTICLE = `<body style="font: 16px/1.5 sans-serif; margin: 24px">
  <div id="lamp" style="position: fixed; inset: 0 auto auto 0; width: 16px; height: 16px; background: black"></div>
  ${SECTION.repeat(200)}
  <script>let lit = false; onkeydown = () => (lamp.style.background = (lit = !lit) ? 'white' : 'black')</script>`;

/** Runs in the person's page. A picture counts as painted at the animation frame that follows its drawing. */
function instrument() {
  const measured = (window.measured = { latencies: [], frames: 0, messages: 0, bytes: 0 });
  const count = (data) => {
    measured.messages += 1;
    measured.bytes += data.byteLength ?? data.size ?? data.length;
  };
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener('message', ({ data }) => count(data));
    }
    send(data) {
      count(data);
      super.send(data);
    }
  };
  const probe = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  let [pressedAt, wasLit] = [undefined, false];
  addEventListener('keydown', ({ timeStamp }) => (pressedAt = timeStamp), true);
  const { transferFromImageBitmap } = ImageBitmapRenderingContext.prototype;
  ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
    measured.frames += 1;
    measured.width = bitmap.width;
    window.view = this.canvas.parentElement;
    if (pressedAt !== undefined) {
      probe.drawImage(bitmap, 4, 4, 1, 1, 0, 0, 1, 1);
      const [isLit, since] = [probe.getImageData(0, 0, 1, 1).data[0] > 127, pressedAt];
      if (isLit !== wasLit) {
        [pressedAt, wasLit] = [undefined, isLit];
        requestAnimationFrame(() => measured.latencies.push(performance.now() - since));
      }
    }
    transferFromImageBitmap.call(this, bitmap);
  };
}

/** Runs in the person's page. As a trackpad does, it turns the wheel a little at every frame. */
async function scroll(forMs) {
  const [{ x, y }, before] = [window.view.getBoundingClientRect(), window.measured.frames];
  for (const end = performance.now() + forMs; performance.now() < end; await new Promise(requestAnimationFrame))
    window.view.dispatchEvent(new WheelEvent('wheel', { deltaY: 12, clientX: x + 300, clientY: y + 300 }));
  return window.measured.frames - before;
}

async function personAt(url: string, density: number) {
  const flags = ['--headless', '--no-sandbox', '--remote-debugging-pipe', '--window-size=1400,900', OFFLINE];
  const own = [`--user-data-dir=${scratchFolder()}`, `--force-device-scale-factor=${density}`];
  const child = spawn(CHROMIUM, [...flags, ...own], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
  const browser = connectOverPipe(Duplex.from({ writable: child.stdio[3], readable: child.stdio[4] }));
  onTestFinished(async () => {
    browser.sendMayFail('Browser.close');
    await once(child, 'close');
  });
  const { targetId } = await browser.send('Target.createTarget', { url: 'about:blank' });
  const tab = browser.child((await browser.send('Target.attachToTarget', { targetId, flatten: true })).sessionId);
  await tab.send('Page.enable');
  await tab.send('Page.addScriptToEvaluateOnNewDocument', { source: `(${instrument})()` });
  await tab.send('Page.navigate', { url });
  return {
    evaluate: async (expression: string) =>
      (await tab.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })).result.value,
    async press() {
      for (const type of ['keyDown', 'keyUp'] as const)
        await tab.send('Input.dispatchKeyEvent', { type, key: 'a', code: 'KeyA' });
    },
  };
}

test.each([1, 2])('the panel on a screen of density %i', async (density) => {
  const project = newProject();
  const [site, agent] = await Promise.all([serve({ '/': ARTICLE }), project.agent()]);
  await agent.goto(site.url);
  const { evaluate, press } = await personAt((await project.porthole('open', '--print')).stdout.trim(), density);
  await expect.poll(() => evaluate('window.view?.focus(), window.measured?.frames')).toBeGreaterThan(0);
  await sleep(3_000);

  async function latenciesOf(keys: number, apartMs: number): Promise<number[]> {
    for (let key = 1; key <= keys; key += 1) {
      await press();
      await sleep(apartMs);
      await expect.poll(() => evaluate('measured.latencies.length')).toBe(key);
    }
    return (await evaluate('measured.latencies.splice(0)')).sort((one, other) => one - other);
  }
  const restingDensity = () => evaluate('measured.width / view.clientWidth');
  // A key after a pause always gets a sharp frame, where typing may get drafts.
  const lone = await latenciesOf(LONE_KEYS, 1_000);
  const latencies = await latenciesOf(KEYS, 250);
  await expect.poll(restingDensity).toBe(density);
  const frames = await evaluate(`(${scroll})(${SCROLL_MS})`);
  const load = loadavg()[0].toFixed(1);

  await sleep(2_000);
  await evaluate('measured.messages = measured.bytes = 0');
  await sleep(IDLE_MS);
  const { messages, bytes } = await evaluate('measured');
  expect(await restingDensity()).toBe(density);

  const at = (share: number) => `${latencies[Math.floor(share * KEYS)].toFixed(0)} ms`;
  const goal = (words: string, isMet: boolean) => `(goal: ${words}, ${isMet ? 'met' : 'MISSED'})`;
  const isFast = latencies[KEYS / 2] < GOAL_MS[density];
  const size = await evaluate('view.clientWidth + " × " + view.clientHeight');
  console.log(
    [
      `A page of ${size} at density ${density}, on ${cpus().length} × ${cpus()[0].model} with load ${load}`,
      `  key to painted frame   median ${at(0.5)}, 90th percentile ${at(0.9)} ${goal(`a median under ${GOAL_MS[density]} ms`, isFast)}`,
      `  a key after a pause    median ${lone[(LONE_KEYS - 1) / 2].toFixed(0)} ms`,
      `  scrolling              ${((1000 * frames) / SCROLL_MS).toFixed(0)} frames a second`,
      `  idle for ${IDLE_MS / 1000} s           ${messages} messages, ${bytes} bytes ${goal('none', messages === 0)}`,
    ].join('\n'),
  );
});
