// A second Chromium plays the person.
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { afterAll, expect } from 'vitest';
import { requireProgram } from '../../actors/adapters/programs/programs.ts';
import { createHost, type HostOptions } from '../../shim/library/index.ts';
import { cacheFolder } from '../../protocol/config/home.ts';
import { cleanUpLater } from './clean-up.ts';
import { newProject } from './host.ts';
import { serve } from './site.ts';

export const CHROMIUM = requireProgram('chromium', { cache: cacheFolder(), chromium: process.env.PORTHOLE_CHROMIUM });

export const OFFLINE = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';

let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

export async function newPerson(options: BrowserContextOptions = {}): Promise<Page> {
  launched ??= chromium.launch({ executablePath: CHROMIUM, args: [OFFLINE] });
  const permissions = ['clipboard-read', 'clipboard-write'];
  const context = await (
    await launched
  ).newContext({ viewport: { width: 1200, height: 700 }, permissions, ...options });
  context.setDefaultTimeout(20_000);
  const errors: Error[] = [];
  const person = (await context.newPage()).on('pageerror', (error) => errors.push(error));
  cleanUpLater(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  return person;
}

/** The panel's controls, by the names that a screen reader gives them. */
export function controlsOf(person: Page) {
  const view = person.getByRole('application', { name: 'Page', exact: true });
  return {
    person,
    view,
    address: person.getByRole('textbox', { name: 'Search or enter URL' }),
    button: (name: string) => person.getByRole('button', { name, exact: true }),
    sees: (text: string | RegExp) => person.getByText(text).filter({ visible: true }).first().waitFor(),
    /** The colour of a point of the picture, as `rgb` with each channel on or off, such as `100` for red. */
    colourAt: (across = 0.5, down = 0.5) =>
      view.locator('canvas').evaluate(
        (canvas: HTMLCanvasElement, [x, y]) => {
          const probe = new OffscreenCanvas(1, 1).getContext('2d');
          if (canvas.checkVisibility())
            probe.drawImage(canvas, -Math.floor(x * canvas.width), -Math.floor(y * canvas.height));
          return [...probe.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((level) => Number(level > 127)).join('');
        },
        [across, down],
      ),
  };
}

/**
 * Clicks a button as soon as `text` has appeared within `root`, as the second half of a double click would. The click
 * is made in the page, so that it is early however slow the machine is.
 */
export const clickOnArrival = (root: Locator, text: string, label: string) =>
  root.evaluate(
    (element, [text, label]) => {
      const observer = new MutationObserver(() => {
        if (!element.textContent.includes(text)) return;
        observer.disconnect();
        const button = [...element.querySelectorAll('button')].find((each) => each.textContent.trim() === label);
        setTimeout(() => button.click());
      });
      observer.observe(element, { subtree: true, childList: true, characterData: true });
    },
    [text, label],
  );

interface Scene extends Pick<HostOptions, 'timings' | 'dialer'> {
  screen?: BrowserContextOptions;
  variables?: Record<string, string>;
  /** Called with the site, before anything asks for it. */
  prepare?: (site: { port: number }) => unknown;
}

/** A host, with an agent in the focused session of the workspace `shop`. No browser has started yet. */
export async function newWorkspace({ timings, dialer, variables }: Scene = {}) {
  const project = newProject(variables);
  const host = await createHost({
    home: project.home,
    env: project.env,
    timings: { touchMs: 400, ...timings },
    dialer,
  });
  cleanUpLater(() => host.close());
  const workspace = host.workspace('shop');
  const session = workspace.session('checkout');
  await session.focus();
  const agent = await project.agent(['--workspace=shop', '--session=checkout']);
  return { project, host, workspace, session, agent };
}

/** The agent has opened `/` of these pages, and the person sees it in the app of `porthole open`. */
export async function atPanel(pages, scene: Scene = {}) {
  const [site, parts, person] = await Promise.all([serve(pages), newWorkspace(scene), newPerson(scene.screen)]);
  const { agent, workspace } = parts;
  scene.prepare?.(site);
  await Promise.all([agent.goto(site.url), person.goto(await workspace.appUrl())]);
  const controls = controlsOf(person);
  const canvas = controls.view.locator('canvas');
  await canvas.waitFor();

  /** Where a point of the page's viewport is on the person's screen. */
  async function onScreen(x: number, y: number): Promise<[number, number]> {
    const [box, width] = await Promise.all([canvas.boundingBox(), agent.evaluate('innerWidth')]);
    return [box.x + (x * box.width) / width, box.y + (y * box.width) / width];
  }
  async function middleOf(selector: string) {
    const box = await agent.evaluate(
      `document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect().toJSON()`,
    );
    return onScreen(box.x + box.width / 2, box.y + box.height / 2);
  }
  return {
    ...parts,
    ...controls,
    site,
    onScreen,
    middleOf,
    clickOn: async (selector: string, options = {}) => person.mouse.click(...(await middleOf(selector)), options),
    /** Polls an expression in the agent's page. */
    page: (expression: string) => expect.poll(() => agent.evaluate(expression)),
    urls: async () => (await agent.json('list_tabs')).map(({ url }) => url.replace(site.url, '')),
  };
}
