import { css } from 'lit';

export const popoverStyles = css`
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
  .grants strong {
    overflow-wrap: anywhere;
  }
  .grants .row {
    padding: 6px 0;
  }
  .popover .none {
    padding-bottom: 8px;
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
