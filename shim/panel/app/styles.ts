import { css } from 'lit';

export const appStyles = css`
  :host {
    display: flex;
    flex-direction: column;
    height: 100dvh;
    overflow: clip;
    background: var(--surface);
  }
  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    height: 44px;
    padding: 0 6px 0 14px;
    border-bottom: 1px solid var(--line);
    background: var(--chrome);
  }
  header img {
    width: 20px;
    height: 20px;
  }
  h1 {
    font-size: 13px;
    font-weight: 600;
  }
  h1 span {
    color: var(--muted);
    font-weight: 400;
  }
  header [role='status'] {
    flex: none;
    margin-left: auto;
    color: var(--muted);
    font-size: 12px;
  }
  header .away[role='status'] {
    color: var(--bad);
  }

  main {
    position: relative;
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .desk {
    container: desk / inline-size;
    flex: 1;
    min-width: 0;
    overflow: clip;
  }
  .desk > div {
    display: flex;
    height: 100%;
  }
  .activity {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }

  nav {
    flex: none;
    width: 220px;
    padding: 6px 8px;
    overflow: auto;
    border-right: 1px solid var(--line);
    background: color-mix(in srgb, var(--chrome) 60%, var(--surface));
  }
  nav section + section {
    margin-top: 8px;
  }
  .workspace,
  .session {
    display: flex;
    align-items: center;
    border-radius: var(--radius);
  }
  :is(.workspace, .session) > :first-child {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 8px;
    min-width: 0;
    padding: 6px 0 6px 8px;
    border-radius: inherit;
    text-align: start;
  }
  .workspace {
    align-items: start;
    color: var(--muted);
    font-size: 12px;
    font-weight: 600;
  }
  .workspace > :first-child {
    align-items: start;
    padding-block: 8px;
  }
  .workspace > .tool {
    margin-top: 2px;
  }
  .workspace.front {
    color: var(--text);
  }
  nav .tool {
    margin-right: 3px;
  }
  nav .icon {
    width: 14px;
    height: 14px;
  }
  .session {
    margin-bottom: 2px;
  }
  .session:hover {
    background: var(--tint);
  }
  .session.current {
    background: var(--hover);
  }
  .session.current small {
    color: color-mix(in srgb, var(--muted) 70%, var(--text));
  }
  .session .dot {
    margin: 0 3px;
  }
  .session:not(:hover, :focus-within) .tool:not([aria-pressed]) {
    opacity: 0;
  }
  .words {
    display: grid;
    min-width: 0;
    line-height: 1.3;
  }
  .words small {
    color: var(--muted);
    font-size: 11.5px;
    overflow-wrap: anywhere;
  }
  .words .note {
    display: flex;
    align-items: baseline;
    gap: 6px;
    margin-top: 2px;
    overflow-wrap: anywhere;
    color: var(--text);
    font-weight: 400;
  }
  @container desk (width < 520px) {
    .desk > div {
      flex-direction: column;
    }
    nav {
      width: auto;
      max-height: 32%;
      border-right: 0;
      border-bottom: 1px solid var(--line);
    }
  }
  @container desk (width < 200px) {
    .desk > div {
      display: none;
    }
  }

  .placeholder pre {
    max-height: 280px;
  }
  .new-session {
    display: flex;
    gap: 8px;
    width: min(300px, 100%);
    margin-top: 12px;
  }
`;
