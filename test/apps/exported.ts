// Checks the test that a flow exports: it must pass three times, and fail when the flow's widget is broken.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { impatient, runSpecs } from '../support/playwright-test.ts';

const RUNS = 3;
const BROKEN_TIMEOUT_MS = 2000;

/** An Escape only closes a list after the choice has been made. */
const ACTION =
  /\.(click|dblclick|check|fill|pressSequentially|dragTo|selectOption)\(|\.press\((?!'Escape')|await paste\(/;

const INPUT_EVENTS =
  `pointerdown pointerup mousedown mouseup click dblclick keydown keypress keyup beforeinput input change
  paste dragstart drop`.split(/\s+/);

/** From the moment that `window.isBroken` is set, no listener of the page's hears any input. */
const DEAFEN = `await page.addInitScript((types) => {
  const swallow = (event) => window.isBroken && (event.stopImmediatePropagation(), event.preventDefault());
  for (const type of types) addEventListener(type, swallow, { capture: true });
}, ${JSON.stringify(INPUT_EVENTS)});`;

/**
 * The widget works until the test's last action, which it ignores, so that only an assertion can notice. A flow that only
 * reads gets a widget that does not load.
 */
function withBrokenWidget(source: string): string {
  const lines = source.split('\n');
  const start = lines.findIndex((line) => line.startsWith('test('));
  const last = lines.findLastIndex((line, index) => index < lines.indexOf('});', start) && ACTION.test(line));
  if (last >= 0)
    lines.splice(
      last,
      0,
      `await page.evaluate(() => (window.isBroken = true)); page.setDefaultTimeout(${BROKEN_TIMEOUT_MS});`,
    );
  const blockScripts = `await page.route(() => true, (route) => route.request().resourceType() === 'script' ? route.abort() : route.continue());`;
  lines.splice(start + 1, 0, last >= 0 ? DEAFEN : blockScripts);
  return lines.join('\n');
}

/** Saves the session's steps, and returns the test. */
export async function exportedTest({ tools, folder }): Promise<string> {
  const reply = await tools.save('proof');
  const path = join(folder, 'proof/flow.spec.ts');
  if (!existsSync(path)) throw new Error(`No test was saved:\n${reply}`);
  return readFileSync(path, 'utf8');
}

/** Throws unless the test is a good one. The app is as the flow left its code, and with what it saved undone. */
export async function checkExported(source: string, app): Promise<void> {
  const fail = (why) => new Error(`${why}\n\n${source}`);
  if (process.env.APPS_VERBOSE) console.log(source);
  const runs = [
    ...Array.from({ length: RUNS }, (_, run) => [`run-${run + 1}`, source]),
    // Files run in the order of their names, and a failure costs a new browser, so this one is last.
    ['withFault', impatient(withBrokenWidget(source), BROKEN_TIMEOUT_MS)],
  ];
  const results = {};
  // The runs share one runner, unless each changes what the server holds.
  for (const batch of app.undoSaves ? runs.map((run) => [run]) : [runs]) {
    await app.undoSaves?.();
    Object.assign(results, await runSpecs(Object.fromEntries(batch)));
  }
  const { withFault: broken, ...sound } = results;
  const failure = Object.entries(sound).find(([, result]) => result !== 'passed');
  if (failure) throw fail(`The exported test failed in ${failure.join(':\n')}`);
  if (broken === 'passed') throw fail('The exported test passes though its widget is broken.');
  if (process.env.APPS_VERBOSE) console.log(`When broken: ${broken.split('\n', 1)[0]}`);
}
