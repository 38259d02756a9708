// A person at a real window, which an agent's handoff has opened.
import { expect } from 'vitest';
import { scratchFolder } from '../support/files.ts';
import { newProject } from '../support/host.ts';
import { serve } from '../support/site.ts';
import { newScreen, until } from './screen.ts';
import type { Viewer } from './viewers.ts';

/** Every page is red, tells its server what happens through `note`, and has its `#it` in the middle. */
const AROUND = `<style>body { background: red } #it { position: fixed; left: 25%; top: 45%; width: 50%; height: 10% }</style>
  <script>
    const note = (what) => fetch('/note?' + encodeURIComponent(what));
    addEventListener('pageshow', () => requestAnimationFrame(() => note('shown ' + location.pathname)));
  </script>`;

/** Runs in the app. Returns the visible elements that match, through shadow roots. */
function visible(selector, root = document) {
  return [...root.querySelectorAll('*')].flatMap((element) => [
    ...(element.matches(selector) && element.checkVisibility() ? [element] : []),
    ...(element.shadowRoot ? visible(selector, element.shadowRoot) : []),
  ]);
}

/** Runs in the app. Returns where the last control with this name is, once it takes input. */
function middleOf(name, selector) {
  const nameOf = (element) => element.getAttribute('aria-label') ?? element.textContent.trim();
  const all = visible(selector);
  const found = all.findLast((each) => nameOf(each) === name) ?? all.findLast((each) => nameOf(each).startsWith(name));
  if (!found || found.disabled || found.ariaDisabled) return undefined;
  const { x, y, width, height } = found.getBoundingClientRect();
  const [left, top] = [
    window.mozInnerScreenX ?? screenX,
    window.mozInnerScreenY ?? screenY + outerHeight - innerHeight,
  ];
  return [left + x + width / 2, top + y + height / 2].map(Math.round);
}

/** Runs in the app. Returns the picture's colour near its corner. */
function colour() {
  const probe = new OffscreenCanvas(1, 1).getContext('2d');
  for (const canvas of visible('canvas')) probe.drawImage(canvas, -5, 5 - canvas.height);
  return [...probe.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((level) => Number(level > 127)).join('');
}

export async function atDesk(browser: (folder: string, home: string) => Viewer, pages: Record<string, unknown>) {
  const notes: string[] = [];
  const site = await serve({
    ...Object.fromEntries(
      Object.entries({ '/': '', ...pages }).map(([path, page]) => [
        path,
        typeof page === 'string' ? AROUND + page : page,
      ]),
    ),
    '/note': ({ url }, response) => response.end(void notes.push(decodeURIComponent(url.slice('/note?'.length)))),
  });
  const [screen, project, folder] = [await newScreen(), newProject(), scratchFolder()];
  const viewer = browser(folder, project.home);
  // The host starts first, so that only the window gets the viewer's variables.
  await project.agent().then((first) => first.call('window', { action: 'status' }));
  const agent = await project.agent([], { ...viewer.variables, DISPLAY: screen.DISPLAY, PORTHOLE_OPEN_WINDOW: '' });
  await agent.goto(site.url);
  const handoff = agent.json('window', { action: 'handoff', prompt: 'Sign in, please' });
  const evaluate = await viewer.connect();
  const inApp = (work, ...args) => evaluate(`(() => { ${visible}; return (${work})(...${JSON.stringify(args)}) })()`);

  const CONTROLS = 'button, input, [role=option], [role=menuitem], [role=application]';
  const find = (name: string, selector = CONTROLS) => until(() => inApp(middleOf, name, selector));
  const texts = (selector: string) =>
    inApp((which) => visible(which).map((each) => each.value || each.innerText), selector);
  const noted = (what: string) => expect.poll(() => notes).toContain(what);
  const clickPage = async (button = 1) => screen.clickAt(await find('Page', '[role=application]'), button);
  return {
    ...screen,
    ...{ agent, project, site, folder, handoff, notes, noted, find, texts, clickPage },
    copy: (text: string) => inApp((words) => void navigator.clipboard.writeText(words), text),
    colour: () => inApp(colour),
    click: async (name: string) => screen.clickAt(await find(name)),
    sees: (text: string) => expect.poll(async () => (await texts('.panel')).join()).toContain(text),
    /** Types a page's address, and waits for the page. */
    async visit(path: string) {
      notes.length = 0;
      await screen.press('ctrl+l');
      await expect.poll(() => texts('.pill input:focus')).toHaveLength(1);
      await screen.type(`${site.url}${path}\n`);
      await noted(`shown ${path}`);
      // The page before may have sent a last note meanwhile.
      notes.splice(0, notes.indexOf(`shown ${path}`));
      await find('Reload');
    },
  };
}

export type Desk = Awaited<ReturnType<typeof atDesk>>;
