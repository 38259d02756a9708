// The cards for what a page asks of the person.
import { html, nothing } from 'lit';
import type { Question } from '../../../protocol/panel-state.ts';
import type { Answer } from '../../../protocol/viewer.ts';
import { MAX_WORDS_CHARS } from '../../../protocol/viewer-limits.ts';
import { errorMessageOf } from '../common/format.ts';
import type { Notices } from '../common/notices.ts';
import { textIn, type Card } from './card.ts';
import { readClipboard } from './clipboard.ts';

export type Reply = (answer: Omit<Answer, 'question'>) => void;
export type Of<Kind extends Question['kind']> = Extract<Question, { kind: Kind }>;

const UNSAVED = 'Changes that you made may not be saved.';

export function dialog({ dialogType, site, message, preset, isRepeat }: Of<'dialog'>, reply: Reply): Card {
  const dismiss = () => reply({ accept: false });
  const choose = (values: FormData) => reply({ accept: true, text: textIn(values, 'text') });
  if (dialogType === 'beforeunload') {
    const choices = [
      { label: 'Stay', choose: dismiss },
      { label: 'Leave', choose },
    ];
    return { title: 'Leave this page?', text: UNSAVED, choices, dismiss };
  }
  return {
    title: `${site} says`,
    text: message,
    fields:
      dialogType === 'prompt'
        ? html`<input
            type="text"
            name="text"
            aria-label="Answer"
            autocomplete="off"
            maxlength=${MAX_WORDS_CHARS}
            value=${preset}
          />`
        : undefined,
    choices: [
      ...(isRepeat
        ? [{ label: 'Stop these dialogs', isAside: true, choose: () => reply({ accept: false, stopsDialogs: true }) }]
        : []),
      ...(dialogType === 'alert' ? [] : [{ label: 'Cancel', choose: dismiss }]),
      { label: 'OK', choose },
    ],
    dismiss,
  };
}

export function signIn({ site, realm, refused, reloads }: Of<'signIn'>, reply: Reply): Card {
  const dismiss = () => reply({ accept: false });
  const choose = (values: FormData) =>
    reply({ accept: true, text: textIn(values, 'user'), password: textIn(values, 'password') });
  return {
    title: `Sign in to ${site}`,
    text: [realm && `The site says: “${realm}”`, reloads && 'Signing in loads this page again.']
      .filter(Boolean)
      .join('\n'),
    fields: html`${refused ? html`<p class="problem">That name and password were refused.</p>` : nothing}
      <label>User name <input name="user" autocomplete="off" autocapitalize="off" spellcheck="false" /></label>
      <label>Password <input name="password" type="password" autocomplete="off" /></label>`,
    choices: [
      { label: 'Cancel', choose: dismiss },
      { label: 'Sign in', choose },
    ],
    dismiss,
  };
}

export function tampered({ cause, otherTabs }: Of<'tampered'>, reply: Reply): Card {
  const dismiss = () => reply({ accept: false });
  const risk = 'It could read a password, a card or a code, so what you typed was not sent to the page.';
  if (cause === 'authored') {
    const text = `${risk}\n\nOpen the site by its own address, and type there.`;
    return { title: 'An agent may have written this page', text, choices: [{ label: 'OK', choose: dismiss }], dismiss };
  }
  const others = otherTabs === 1 ? 'one linked tab' : `${otherTabs} linked tabs`;
  const loss = otherTabs ? `on this page is lost, and in ${others}, which must reload too` : 'on this page is lost';
  const [done, remedy] =
    cause === 'mock'
      ? ["changed this page's requests with mocks", 'loads the page without them']
      : ['run a script in this page', 'removes the script'];
  return {
    title: 'Reload before you type here?',
    text: `An agent has ${done}. ${risk}\n\nReloading ${remedy}. Unsaved input ${loss}.`,
    // The person is in the middle of typing. A `danger` button does not take the focus, so their Enter cannot press it.
    choices: [
      { label: 'Cancel', choose: dismiss },
      { label: 'Reload', danger: true, choose: () => reply({ accept: true }) },
    ],
    dismiss,
  };
}

export function resubmit({ site }: Of<'resubmit'>, reply: Reply): Card {
  const dismiss = () => reply({ accept: false });
  return {
    title: 'Send the form again?',
    text: `This page is the result of a form. To load it again, ${site} gets what you entered once more, which may repeat an order or a payment.`,
    choices: [
      { label: 'Cancel', choose: dismiss },
      { label: 'Send again', danger: true, choose: () => reply({ accept: true }) },
    ],
    dismiss,
  };
}

export function closing(reply: Reply): Card {
  const dismiss = () => reply({ accept: false });
  const choices = [
    { label: 'Stay', choose: dismiss },
    { label: 'Leave', choose: () => reply({ accept: true }) },
  ];
  return { title: 'Leave this page and close its tab?', text: UNSAVED, choices, dismiss };
}

export function clipboard({ site, isTextOnly }: Of<'clipboard'>, reply: Reply, notices: Notices): Card {
  const dismiss = () => reply({ accept: false });
  const choose = () =>
    void readClipboard({ isTextOnly }).then(
      (pasted) => reply({ accept: true, pasted }),
      (error: unknown) => (notices.show(errorMessageOf(error)), dismiss()),
    );
  return {
    title: `Paste into ${site}?`,
    text: `The page wants to read ${isTextOnly ? 'the text' : 'the text or image'} on your clipboard. It gets what is there now, this once.`,
    choices: [
      { label: 'Cancel', choose: dismiss },
      { label: 'Paste', choose },
    ],
    dismiss,
  };
}
