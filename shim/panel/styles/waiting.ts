import { css } from 'lit';

/** The footer's strip of waiting requests. */
export const waitingStyles = css`
  .waiting {
    display: flex;
    align-items: center;
    gap: 4px;
    min-width: 0;
  }
  .waiting:has(li) {
    flex: 1;
  }
  .footer:has(.waiting li) .status {
    flex: none;
    margin-right: 8px;
  }
  .footer.queued {
    padding-left: 6px;
  }
  .footer.queued > :is(.dot, .status) {
    display: none;
  }
  .waiting ul {
    container: waiting / inline-size;
    display: flex;
    flex: 1;
    gap: 4px;
    height: 28px;
    margin: 0;
    padding: 0;
  }
  .waiting li {
    display: flex;
    flex: 1 1 0;
    align-items: center;
    gap: 7px;
    min-width: 0;
    max-width: max-content;
    height: 28px;
    padding: 0 9px;
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--attention) 16%, transparent);
    animation: appear 0.2s;
  }
  .waiting li:has(button) {
    padding-right: 3px;
  }
  .waiting .dot {
    animation: none;
  }
  .waiting small {
    color: var(--muted);
    font: inherit;
  }
  .waiting .button {
    height: 22px;
    margin: 0;
    padding: 0 8px;
  }
  .waiting .count {
    flex: none;
    min-width: 24px;
    height: 24px;
    padding: 0 6px;
    border-radius: 12px;
    background: color-mix(in srgb, var(--attention) 30%, transparent);
    font-weight: 600;
  }
  .waiting .count:is(:hover, [aria-expanded='true']) {
    background: color-mix(in srgb, var(--attention) 50%, transparent);
  }
  .waiting li:nth-child(n + 5) {
    display: none;
  }
  @container waiting (width < 900px) {
    .waiting li:nth-child(n + 4) {
      display: none;
    }
  }
  @container waiting (width < 650px) {
    .waiting li:nth-child(n + 3) {
      display: none;
    }
  }
  @container waiting (width < 400px) {
    .waiting li:nth-child(n + 2) {
      display: none;
    }
  }
  @container waiting (width < 130px) {
    .waiting li {
      display: none;
    }
  }
  .popover .row p {
    max-height: 7em;
    overflow: auto;
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
`;
