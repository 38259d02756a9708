import { html, nothing, type TemplateResult } from 'lit';
import { icon, type IconName } from '../common/icons.ts';

interface IconButton {
  label: string;
  icon: IconName;
  click: () => void;
  keys?: string;
  disabled?: boolean;
  pressed?: boolean;
  /** Set for a button that opens a popover. */
  expanded?: boolean;
}

/** A button that is only an icon. */
export const iconButton = ({ label, keys, click, disabled, pressed, expanded, ...rest }: IconButton): TemplateResult =>
  html`<button
    class="tool"
    aria-label=${label}
    title=${keys ? `${label} (${keys})` : label}
    aria-pressed=${pressed ?? nothing}
    aria-expanded=${expanded ?? nothing}
    ?disabled=${disabled}
    @click=${click}
  >
    ${icon(rest.icon)}
  </button>`;
