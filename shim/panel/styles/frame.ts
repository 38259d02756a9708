import { css } from 'lit';

/** The split, the DevTools pane and the footer. */
export const frameStyles = css`
  :host {
    display: block;
    flex: none;
    width: var(--width);
    max-width: 100%;
    min-height: 240px;
  }
  :host(:not([open])) {
    display: none;
  }
  .panel {
    container: panel / size;
    position: relative;
    display: flex;
    flex-direction: column;
    height: 100%;
    min-height: inherit;
    background: var(--chrome);
    transition: opacity 0.15s;
  }
  .panel::after {
    content: '';
    position: absolute;
    inset: 0 auto 0 -1px;
    width: 1px;
    background: var(--line);
  }
  .panel.closing {
    opacity: 0.4;
  }

  .resize-handle {
    position: absolute;
    z-index: 3;
    touch-action: none;
  }
  .resize-handle.vertical {
    inset: 0 auto 0 -5px;
    width: 7px;
    cursor: col-resize;
  }
  .resize-handle.horizontal {
    inset: -3px 0 auto;
    height: 7px;
    cursor: row-resize;
  }
  .resize-handle::before {
    content: '';
    position: absolute;
    inset: 0;
    transition: background 0.15s 0.1s;
  }
  .resize-handle.vertical::before {
    inset: 0 1px 0 3px;
  }
  .resize-handle.horizontal::before {
    inset: 2px 0;
  }
  .resize-handle:focus-visible {
    outline: 0;
  }
  .resize-handle:is(:hover, :active, :focus-visible)::before {
    background: var(--accent);
  }
  :host(:fullscreen) .resize-handle.vertical {
    display: none;
  }

  .devtools {
    position: relative;
    display: grid;
    flex: 0 1 auto;
    place-items: center;
    min-height: 120px;
    border-top: 1px solid var(--line);
    background: var(--surface);
  }
  .devtools iframe {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    border: 0;
  }
  .devtools:has(.loaded) .spinner {
    display: none;
  }

  .footer {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    height: 38px;
    padding: 0 6px 0 13px;
    border-top: 1px solid var(--line);
    font-size: 12px;
  }
  .footer .button {
    margin-left: 4px;
  }
  .status {
    flex: 1;
    min-width: 0;
    margin-left: 6px;
    overflow: hidden;
    color: var(--muted);
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .dot:is(.acting, .asking, .yours) + .status {
    color: var(--text);
  }
  .chip {
    flex: none;
    margin: 0 4px;
    padding: 0 8px;
    border-radius: 10px;
    background: light-dark(#fdecc8, #4a3712);
    color: light-dark(#6b4400, #ffd98a);
    line-height: 20px;
  }
  .chip.recording {
    background: light-dark(#fde0dd, #55201c);
    color: light-dark(#8c1d18, #ffc4bf);
  }
  .chip.paused {
    background: var(--tint);
    color: var(--muted);
  }
  .size {
    display: flex;
    flex: none;
    align-items: center;
    gap: 4px;
    height: 24px;
    padding: 0 5px;
    border-radius: calc(var(--radius) - 1px);
    color: var(--muted);
    font-variant-numeric: tabular-nums;
  }
  .size:hover {
    background: var(--hover);
    color: var(--text);
  }
  .rule {
    width: 1px;
    height: 16px;
    margin: 0 3px 0 7px;
    background: var(--line);
  }
  .request,
  .footer.asked {
    background: color-mix(in srgb, var(--attention) 18%, var(--chrome));
  }
  .footer.asked {
    border-top-color: transparent;
  }
  .request {
    flex: none;
    padding: 11px 13px 0;
    border-top: 1px solid var(--attention);
    overflow-wrap: anywhere;
  }
  .request p {
    max-height: 7em;
    margin: 2px 0;
    overflow: auto;
    font-size: 14px;
    white-space: pre-line;
  }
  .request.lapse {
    position: relative;
    padding-right: 40px;
  }
  .request.lapse p {
    font-size: 13px;
  }
  .request.lapse .tool {
    position: absolute;
    inset: 6px 6px auto auto;
  }
  .request small {
    color: color-mix(in srgb, var(--muted) 75%, var(--text));
    font-size: 12px;
  }
  @container panel (width < 480px) {
    .size span {
      display: none;
    }
  }
`;
