// The cards for a page's requests for a permission or to print, and its notices.
import { html } from 'lit';
import type { PanelState, SiteRequest, TabState } from '../../../protocol/panel-state.ts';
import type { Position } from '../../../protocol/prompts.ts';
import type { SiteAnswer } from '../../../protocol/viewer.ts';
import { isPrinting, print } from '../common/print.ts';
import type { Shell } from '../common/shell.ts';
import { textIn, type Card } from './card.ts';

const LOCATING_TIMEOUT_MS = 20_000;

const PRINTED = {
  page: 'It is saved on your computer as a PDF, which you can print from there.',
  frame: 'The whole page, and not only the frame that asked, is saved on your computer as a PDF.',
  pdf: 'The PDF is saved on your computer, and you can print it from there.',
};

export function siteRequestCard(shell: Shell, tab: TabState, request: SiteRequest): Card {
  const answer = (choice: SiteAnswer['choice'], position?: Position) =>
    shell.gateway.send({ type: 'site.answer', tab: tab.id, answer: { request: request.id, choice, position } });
  const dismiss = () => answer('dismiss');
  const site = request.origin.replace(/^https?:\/\//, '');
  const refusals = [
    { label: 'Not now', choose: dismiss, hasFocus: true, isAside: true },
    { label: 'Block', choose: () => answer('block') },
  ];
  switch (request.feature) {
    case 'notifications':
      return {
        title: `${site} wants to show notifications`,
        text: 'They appear in this panel while it is open. Those that a service worker sends in the background are not shown.',
        choices: [...refusals, { label: 'Allow', choose: () => answer('allow') }],
        dismiss,
      };
    case 'geolocation': {
      const allow = (values: FormData) => {
        const position = positionIn(textIn(values, 'position'));
        if (position) answer('allow', position);
        else complain(shell, 'Enter a latitude and a longitude, such as 51.5, -0.12.');
      };
      return {
        title: `${site} wants to know your location`,
        text: 'It gets the place that you give here. So can agents that use the site.',
        fields: positionFields(shell),
        choices: [...refusals, { label: 'Allow', choose: allow }],
        dismiss,
      };
    }
    case 'print': {
      const save = () => void print(shell, tab, request.frame).then((isSaved) => answer(isSaved ? 'allow' : 'dismiss'));
      const isBusy = isPrinting(shell);
      return {
        title: request.scope === 'pdf' ? 'Print this document?' : 'Print this page?',
        text: PRINTED[request.scope],
        choices: [
          { label: 'Cancel', choose: dismiss },
          { label: isBusy ? 'Saving…' : 'Save PDF', disabled: isBusy, choose: save },
        ],
        dismiss,
      };
    }
  }
}

export function announceSiteNotices({ notices }: Shell, before: PanelState, now: PanelState): void {
  for (const { id, notice } of now.tabs)
    if (notice && before.tabs.find((tab) => tab.id === id)?.notice?.id !== notice.id) notices.show(notice.text);
}

function positionIn(text: string): Position | undefined {
  const numbers = /^\s*([-+]?[\d.]+)°?\s*[,;\s]\s*([-+]?[\d.]+)°?\s*$/.exec(text.replaceAll('−', '-'));
  const [latitude = NaN, longitude = NaN] = numbers?.slice(1).map(Number) ?? [];
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : undefined;
}

function positionField(shell: Shell): HTMLInputElement | undefined {
  const field = shell.find('.scrim [name=position]');
  return field instanceof HTMLInputElement ? field : undefined;
}

function complain(shell: Shell, problem: string): void {
  const field = positionField(shell);
  field?.setCustomValidity(problem);
  field?.reportValidity();
}

/** The person's own browser finds the position, and they see it before the page does. */
function positionFields(shell: Shell) {
  const clearProblem = () => positionField(shell)?.setCustomValidity('');
  const locate = () => {
    // The card may be another site's by the time that the position arrives.
    const field = positionField(shell);
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => {
        if (field) field.value = `${coords.latitude.toFixed(5)}, ${coords.longitude.toFixed(5)}`;
        clearProblem();
      },
      () => field?.isConnected && complain(shell, 'Your browser did not give your location. Enter one here.'),
      { timeout: LOCATING_TIMEOUT_MS },
    );
  };
  return html`<div class="position">
    <label>
      Latitude, longitude
      <input
        name="position"
        placeholder="e.g. 51.5, -0.12"
        autocomplete="off"
        spellcheck="false"
        @input=${clearProblem}
      />
    </label>
    <button type="button" class="button" @click=${locate}>Use my location</button>
  </div>`;
}
