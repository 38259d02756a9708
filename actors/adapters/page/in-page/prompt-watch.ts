// Runs in the isolated world of each new document. It cancels links to other apps, and relays prompts to the host.
import { isAppLink, type Prompt } from '../../../../protocol/prompts.ts';
import { tapEvents } from './event-tap.ts';

/** `channel` names both the host's binding and the event that page-world/prompt-channel.ts dispatches. */
export function watchPrompts(channel: string): void {
  const relay = (json: unknown) => {
    const binding: unknown = Reflect.get(globalThis, channel);
    if (typeof binding === 'function') Reflect.apply(binding, undefined, [json]);
    return typeof binding === 'function';
  };
  const report = (prompt: Prompt) => relay(JSON.stringify(prompt));
  const refuse = (event: Event, url: string) => {
    if (event.defaultPrevented || !event.cancelable || !isAppLink(url)) return;
    event.preventDefault();
    report({ feature: 'appLink', url });
  };
  tapEvents();
  performance.addEventListener(
    channel,
    (event) => event instanceof CustomEvent && relay(event.detail) && event.preventDefault(),
  );
  // The PDF viewer's printer icon would open a print preview, which crashes the viewer in a headless browser.
  const onPrint = (event: Event) => {
    if (!event.composedPath().some((step) => step instanceof Element && step.id === 'print')) return;
    event.stopImmediatePropagation();
    report({ feature: 'print' });
  };
  if (location.protocol === 'chrome-extension:') addEventListener('click', onPrint, true);
  navigation.addEventListener('navigate', (event) => refuse(event, event.destination.url));
  // A link into a cross-origin frame, such as `target="_top"`, fires no `navigate` event there.
  const onClick = (click: Event) => {
    const link = click.composedPath().find((step) => step instanceof HTMLAnchorElement);
    if (!link?.target || !isAppLink(link.href)) return;
    // Added last, so that the page's own listeners get the click first.
    addEventListener('click', (event) => event === click && refuse(event, link.href), { once: true });
  };
  addEventListener('click', onClick, true);
}
