import { css } from 'lit';

export const barStyles = css`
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
  :is(.pill, .more) .user {
    flex: none;
    max-width: min(96px, 55%);
    padding: 0 6px;
    overflow: hidden;
    border-radius: 9px;
    background: color-mix(in srgb, var(--accent) 16%, transparent);
    color: var(--text);
    font-size: 11px;
    line-height: 18px;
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
    .pill .title,
    .pill .show:has(.user) .favicon:not(:has(.dot)) {
      display: none;
    }
    .pill .show:has(.user) {
      padding: 0;
    }
    .pill .user {
      flex: 0 1 auto;
      max-width: none;
      padding: 0 3px;
      text-overflow: clip;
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
    position: sticky;
    z-index: 1;
    inset-inline: 0;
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
  .reordering .pill {
    position: relative;
    transition: translate 0.15s;
  }
  .reordering .pill[data-dragged] {
    z-index: 2;
    background: var(--raised);
    box-shadow:
      0 0 0 1px var(--line),
      0 2px 6px #0003;
    transition: none;
    cursor: grabbing;
  }
  .pill .zoom {
    flex: none;
    height: 24px;
    padding: 0 5px;
    border-radius: calc(var(--radius) - 3px);
    background: var(--tint);
    font-size: 11px;
    font-variant-numeric: tabular-nums;
  }
  .pill .zoom:hover {
    background: var(--hover);
  }
  .pill.active:has(.user, .zoom) {
    min-width: 216px;
  }
  .pill.active .user {
    max-width: 25%;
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
  @container panel (width >= 520px) {
    .pills .pill.active {
      min-width: 230px;
    }
    .pills .pill.active:has(.user, .zoom) {
      min-width: 276px;
    }
  }
  @container panel (width < 520px) {
    .bar > [aria-label='Share'] {
      display: none;
    }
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
  @keyframes load {
    from {
      scale: 0.05 1;
    }
    to {
      scale: 0.92 1;
    }
  }
`;
