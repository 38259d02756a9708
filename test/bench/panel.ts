// How the panel feels: from a key to the frame that shows it, frames while scrolling, and traffic while nothing happens.
import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { atPanel } from '../support/person.ts';

const KEYS = 60;
const SCROLL_MS = 4_000;
const IDLE_MS = 12_000;

const paragraph = (n: number) =>
  `<h2>Section ${n}</h2><p>${'The quick brown fox jumps over the lazy dog, and then does it again. '.repeat(8)}</p>`;

/** Each key turns a corner from black to white or back, which is how its frame is known. */
const ARTICLE = `<body style="font: 16px/1.5 sans-serif; margin: 24px">
  <div id="lamp" style="position: fixed; inset: 0 auto auto 0; width: 16px; height: 16px; background: black"></div>
  ${Array.from({ length: 200 }, (_, n) => paragraph(n)).join('')}
  <script>let lit = false; onkeydown = () => (lamp.style.background = (lit = !lit) ? 'white' : 'black')</script>`;

/** Runs in the person's page. A picture counts as painted at the animation frame that follows its drawing. */
function instrument() {
  const measured = (window.measured = { latencies: [], frames: 0 });
  const probe = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  let [pressedAt, wasLit] = [undefined, false];
  addEventListener('keydown', ({ timeStamp }) => (pressedAt = timeStamp), true);
  const { transferFromImageBitmap } = ImageBitmapRenderingContext.prototype;
  ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
    measured.frames += 1;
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

test.each([1, 2])('a panel of 640 × 774 at density %i', async (deviceScaleFactor) => {
  const screen = { viewport: { width: 1400, height: 900 }, deviceScaleFactor };
  const { person, agent, view } = await atPanel({ '/': ARTICLE }, { screen });
  const measured = () => person.evaluate(() => window.measured);
  await agent.call('window', { action: 'release' });
  await person.evaluate(instrument);
  await view.click();
  await sleep(2_000);

  for (let key = 1; key <= KEYS; key += 1) {
    await person.keyboard.press('a');
    await sleep(150);
    await expect.poll(async () => (await measured()).latencies.length).toBe(key);
  }
  const { latencies, frames: framesBefore } = await measured();
  latencies.sort((one, other) => one - other);

  // As a trackpad does, it turns the wheel a little at every frame.
  await view.evaluate(async (element, forMs) => {
    const { x, y } = element.getBoundingClientRect();
    for (const end = performance.now() + forMs; performance.now() < end; await new Promise(requestAnimationFrame))
      element.dispatchEvent(new WheelEvent('wheel', { deltaY: 12, clientX: x + 300, clientY: y + 300 }));
  }, SCROLL_MS);
  const frames = (await measured()).frames - framesBefore;

  await sleep(2_000);
  let idleMessages = 0;
  const network = await person.context().newCDPSession(person);
  for (const event of ['Network.webSocketFrameReceived', 'Network.webSocketFrameSent'] as const)
    network.on(event, () => (idleMessages += 1));
  await network.send('Network.enable');
  await sleep(IDLE_MS);
  const whileIdle = idleMessages;
  // The count would be zero too if it saw nothing at all.
  await person.keyboard.press('a');
  await expect.poll(() => idleMessages).toBeGreaterThan(whileIdle);

  const at = (share: number) => `${latencies[Math.floor(share * KEYS)].toFixed(0)} ms`;
  console.log(
    [
      `Density ${deviceScaleFactor}, on ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`,
      `  key to painted frame   median ${at(0.5)}, 90th percentile ${at(0.9)}`,
      `  scrolling              ${((1000 * frames) / SCROLL_MS).toFixed(0)} frames a second`,
      `  idle for ${IDLE_MS / 1000} s          ${whileIdle} messages`,
    ].join('\n'),
  );
});
