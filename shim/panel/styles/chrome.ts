import { css } from 'lit';

/** All that is around the page. */
export const chromeStyles = css`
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

  .grip {
    position: absolute;
    z-index: 3;
    touch-action: none;
  }
  .grip.vertical {
    inset: 0 auto 0 -5px;
    width: 7px;
    cursor: col-resize;
  }
  .grip.horizontal {
    inset: -3px 0 auto;
    height: 7px;
    cursor: row-resize;
  }
  .grip::before {
    content: '';
    position: absolute;
    inset: 0;
    transition: background 0.15s 0.1s;
  }
  .grip.vertical::before {
    inset: 0 1px 0 3px;
  }
  .grip.horizontal::before {
    inset: 2px 0;
  }
  .grip:focus-visible {
    outline: 0;
  }
  .grip:is(:hover, :active, :focus-visible)::before {
    background: var(--accent);
  }
  :host(:fullscreen) .grip.vertical {
    display: none;
  }

  .bar {
    display: flex;
    flex: none;
    align-items: center;
    gap: 1px;
    height: 44px;
    padding: 0 6px;
    border-bottom: 1px solid var(--line);
  }
  .pills {
    position: relative;
    display: flex;
    flex: 1;
    align-items: center;
    justify-content: safe center;
    gap: 4px;
    min-width: 0;
    height: 100%;
    padding: 0 4px;
    overflow: auto hidden;
    scrollbar-width: none;
  }
  .pill {
    position: relative;
    display: flex;
    flex: 0 20 160px;
    align-items: center;
    min-width: 30px;
    height: 30px;
    border-radius: var(--radius);
    background: var(--tint);
    color: var(--muted);
  }
  .pill:not(.active) {
    container: pill / inline-size;
  }
  .pill:not(.active):hover {
    background: var(--hover);
    color: var(--text);
  }
  .pill .tool {
    width: 24px;
    height: 24px;
    border-radius: calc(var(--radius) - 3px);
  }
  .pill .tool:not(.favicon) .icon {
    width: 14px;
    height: 14px;
  }
  .pill .show {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 6px;
    min-width: 0;
    height: 100%;
    padding: 0 7px;
    border-radius: inherit;
    font-size: 12px;
  }
  .pill .title {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .pill .show + .tool {
    display: none;
    margin-right: 3px;
  }
  @container pill (width >= 72px) {
    .pill:is(:hover, :focus-within) .show + .tool {
      display: grid;
    }
  }
  @container pill (width < 56px) {
    .pill .show {
      justify-content: center;
    }
    .pill .title {
      display: none;
    }
  }
  .favicon {
    position: relative;
    display: grid;
    flex: none;
    place-items: center;
    min-width: 16px;
  }
  .favicon img {
    width: 16px;
    height: 16px;
    border-radius: 3px;
    object-fit: contain;
  }
  .favicon .dot {
    position: absolute;
    inset: auto -3px -3px auto;
    outline: 1.5px solid var(--chrome);
  }
  .pill.active {
    flex: 1 1 230px;
    min-width: 168px;
    max-width: 680px;
    padding: 0 3px;
    overflow: hidden;
    background: light-dark(var(--raised), color-mix(in srgb, var(--text) 6%, var(--raised)));
    box-shadow:
      0 0 0 1px var(--line),
      0 1px 2px #00000014;
    color: var(--text);
  }
  .pill.active:has(.address:focus) {
    box-shadow: 0 0 0 2px var(--accent);
  }
  .pill.loading::after {
    content: '';
    position: absolute;
    inset: auto 0 0;
    height: 2px;
    background: var(--accent);
    transform-origin: left;
    animation: load 8s cubic-bezier(0.05, 0.8, 0.2, 1) forwards;
  }
  @container panel (width < 520px) {
    .pills:has(.address:focus) .pill:not(.active) {
      display: none;
    }
    .pill.active:not(:hover, :focus-within) [aria-label='Close tab'] {
      width: 0;
      opacity: 0;
    }
  }
  .panel:has(.popover.downloads) .notice {
    display: none;
  }
  .pill .stop {
    order: 1;
  }
  .address {
    flex: 1;
    min-width: 0;
    height: 100%;
    padding: 0 4px;
    border: 0;
    outline: 0 !important;
    background: none;
    text-overflow: ellipsis;
  }
  .address::placeholder {
    color: var(--muted);
  }
  @keyframes load {
    from {
      scale: 0.05 1;
    }
    to {
      scale: 0.92 1;
    }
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
  .standing {
    flex: 1;
    min-width: 0;
    margin-left: 6px;
    overflow: hidden;
    color: var(--muted);
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .dot:is(.acting, .asking, .yours) + .standing {
    color: var(--text);
  }
  .size {
    flex: none;
    margin: 0 6px;
    color: var(--muted);
    font-variant-numeric: tabular-nums;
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
  .request small {
    color: var(--muted);
    font-size: 12px;
  }
  @container panel (width < 480px) {
    .size {
      display: none;
    }
  }

  .popover {
    position: absolute;
    z-index: 4;
    width: 330px;
    max-width: calc(100% - 16px);
    max-height: calc(100% - 96px);
    padding: 12px 14px 6px;
    overflow: auto;
    border-radius: calc(var(--radius) + 4px);
    background: var(--raised);
    box-shadow: var(--shadow);
    animation: appear 0.1s;
  }
  .popover.site {
    top: 42px;
    left: clamp(8px, var(--anchor, 0px) - 14px, 100% - 338px);
  }
  .popover:not(.site) {
    right: 8px;
    bottom: 42px;
  }
  .popover h2 {
    margin-bottom: 2px;
    font-size: 14px;
    font-weight: 600;
    overflow-wrap: anywhere;
  }
  .popover h3 {
    padding: 10px 0 4px;
    border-top: 1px solid var(--line);
    color: var(--muted);
    font-size: 12px;
    font-weight: 500;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 10px;
    padding: 9px 0;
  }
  .row + .row {
    border-top: 1px solid var(--line);
  }
  .row > div {
    flex: 1;
    min-width: 0;
  }
  .row strong,
  .popover small {
    display: block;
  }
  .row strong {
    font-weight: 500;
  }
  .popover small {
    color: var(--muted);
    font-size: 12px;
  }
  .aside {
    padding: 8px 0 6px;
    border-top: 1px solid var(--line);
  }
  .verdict {
    align-items: start;
  }
  .verdict .icon {
    margin-top: 1px;
  }
  .verdict.good :is(.icon, strong) {
    color: var(--good);
  }
  .verdict.bad :is(.icon, strong) {
    color: var(--bad);
  }
  details:last-child {
    margin-bottom: 6px;
  }
  summary {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 4px 0;
    border-radius: 4px;
    list-style: none;
    overflow-wrap: anywhere;
    cursor: default;
  }
  summary .icon {
    width: 11px;
    height: 11px;
    margin: 0 4px 0 3px;
    color: var(--muted);
    stroke-width: 2;
  }
  details[open] summary .icon {
    rotate: 90deg;
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 3px 10px;
    padding: 2px 0 6px 26px;
    font-size: 12px;
  }
  dt {
    color: var(--muted);
    white-space: nowrap;
  }
  dd {
    overflow-wrap: anywhere;
  }
  dd:last-child {
    font: 10.5px/1.6 var(--mono);
  }
`;
