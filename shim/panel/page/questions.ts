import { nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { Question, TabState } from '../../../protocol/panel-state.ts';
import type { Shell } from '../common/shell.ts';
import { card, type Card } from './card.ts';
import { clipboard, closing, dialog, resubmit, signIn, tampered, type Reply } from './cards.ts';
import { contextMenu } from './context-menu.ts';
import { FileCard } from './file-card.ts';
import { controlPopUp, menuPopUp, suggestionsPopUp } from './pop-ups.ts';
import { siteRequestCard } from './site-requests.ts';
import type { PageView } from './view.ts';

interface Asked {
  /** Identifies the question. When the key changes, the fields are reset and the card may take the focus. */
  key: string;
  content: TemplateResult;
}

/** Shows the most urgent question. A new kind needs a `Card`, and a case in `#asked`. */
export class Questions {
  #own: Card | undefined;
  #key: string | undefined;
  #focusedKey: string | undefined;
  #hadFocus = false;
  readonly #fileCard: FileCard;

  constructor(
    private readonly shell: Shell,
    private readonly view: PageView,
  ) {
    this.#fileCard = new FileCard(shell);
  }

  /** Asks for confirmation before the panel does something irreversible. */
  confirm({ title, text, label }: { title: string; text: string; label: string }, act: () => void): void {
    const dismiss = () => {
      this.#own = undefined;
      void this.shell.redraw();
    };
    const agree = { label, danger: true, choose: () => (act(), dismiss()) };
    this.#own = { title, text, dismiss, choices: [{ label: 'Cancel', choose: dismiss }, agree] };
    void this.shell.redraw();
  }

  render(): unknown {
    const asked = this.shell.gateway.isConnected ? this.#asked() : undefined;
    this.#key = asked?.key;
    this.#hadFocus = Boolean(this.shell.focused()?.matches('.scrim *, .view, .view *, .panel'));
    return asked ? keyed(asked.key, asked.content) : nothing;
  }

  /** A question takes the focus only from the page, so that an agent's question never interrupts typing elsewhere. */
  settleFocus(): void {
    if (this.#focusedKey === (this.#focusedKey = this.#key) || !this.#hadFocus) return;
    const { shell } = this;
    const first = ['input:not([hidden])', '[data-first]', '[type=submit]:not(.danger)', '[tabindex]']
      .map((selector) => shell.find(`.scrim ${selector}`))
      .find(Boolean);
    if (!first) return shell.focusPage();
    first.focus();
    if (first instanceof HTMLInputElement && first.type === 'text') first.select();
    this.#showPicker();
  }

  /** The person's click in the page still counts as a user gesture here, unless the round trip was slow. */
  #showPicker(): void {
    const field = this.shell.find('.scrim [data-picker]');
    const isAllowed = navigator.userActivation.isActive && window === window.top;
    if (field instanceof HTMLInputElement && isAllowed) field.showPicker();
  }

  #asked(): Asked | undefined {
    const { gateway } = this.shell;
    const { state, tab } = gateway;
    if (this.#own) return { key: this.#own.title, content: card(this.#own) };
    if (state?.keepSignedIn.warning) {
      const answer = (confirmed: boolean) => () => gateway.send({ type: 'keepSignedIn.answer', confirmed });
      return { key: 'keepSignedIn', content: card(signInsWarning(state.keepSignedIn.on, answer)) };
    }
    if (tab?.request && !tab.question)
      return {
        key: `${tab.id} request ${tab.request.id}`,
        content: card(siteRequestCard(this.shell, tab, tab.request)),
      };
    if (!tab?.question) return undefined;
    const { question } = tab;
    const reply: Reply = (answer) =>
      gateway.send({ type: 'answer', tab: tab.id, answer: { ...answer, question: question.id } });
    return { key: `${tab.id} ${question.id}`, content: this.#pageQuestion(tab, question, reply) };
  }

  #pageQuestion(tab: TabState, question: Question, reply: Reply): TemplateResult {
    switch (question.kind) {
      case 'dialog':
        return card(dialog(question, reply));
      case 'signIn':
        return card(signIn(question, reply));
      case 'resubmit':
        return card(resubmit(question, reply));
      case 'close':
        return card(closing(reply));
      case 'tampered':
        return card(tampered(question, reply));
      case 'files':
        return card(this.#fileCard.cardFor(question, reply));
      case 'clipboard':
        return card(clipboard(question, reply, this.shell.notices));
      case 'suggestions':
      case 'menu':
      case 'select':
      case 'value': {
        const { clientWidth: width, clientHeight: height } = this.view.element;
        const answer = (text?: string) => reply({ accept: text !== undefined, text });
        const popUp = { anchor: this.view.inView(question.area), room: { width, height }, answer };
        if (question.kind === 'suggestions') return suggestionsPopUp(question, popUp);
        if (question.kind !== 'menu') return controlPopUp(question, popUp);
        return menuPopUp(contextMenu(this.shell, tab, question, answer), popUp);
      }
    }
  }
}

function signInsWarning(isOn: boolean, answer: (confirmed: boolean) => () => void): Card {
  const restart = 'The browser restarts now, and its open tabs close.';
  return {
    title: isOn ? 'Stop staying signed in?' : 'Stay signed in?',
    text: isOn
      ? `The cookies and site data that this workspace keeps are deleted.\n\n${restart}`
      : `Cookies and site data, including the present ones, are kept on this machine, encrypted. A named user’s are not. Every agent in this workspace can then act as you on the sites that you sign in to.\n\n${restart}`,
    choices: [
      { label: 'Cancel', choose: answer(false) },
      { label: isOn ? 'Sign out and restart' : 'Turn on and restart', danger: isOn, choose: answer(true) },
    ],
    dismiss: answer(false),
  };
}
