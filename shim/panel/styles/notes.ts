import { css } from 'lit';

/** The composer, the marks over the page, and the list of sent notes. */
export const noteStyles = css`
  .composer {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: 7px;
    padding: 7px 10px 9px 12px;
    border-top: 1px solid var(--agent);
    background: color-mix(in srgb, var(--agent) 8%, var(--chrome));
  }
  .composer textarea {
    padding: 6px 9px;
    border: 1px solid color-mix(in srgb, var(--text) 22%, transparent);
    border-radius: calc(var(--radius) - 1px);
    background: var(--surface);
    color: inherit;
    font: inherit;
    resize: none;
  }
  .marks,
  .marks :is(ul, li),
  .ends,
  .ends label {
    display: flex;
    align-items: center;
    gap: 6px;
    min-width: 0;
  }
  .marks {
    height: 26px;
    font-size: 12px;
  }
  .marks > .icon {
    color: light-dark(var(--agent), color-mix(in srgb, var(--agent) 55%, #fff));
  }
  .marks ul {
    gap: 4px;
    margin: 0;
    padding: 0;
    list-style: none;
  }
  .marks li {
    gap: 4px;
    min-width: 48px;
    max-width: 220px;
    height: 26px;
    padding-left: 4px;
    border-radius: 13px;
    background: var(--raised);
    box-shadow: inset 0 0 0 1px var(--line);
    animation: appear 0.15s;
  }
  .marks li button {
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    height: 24px;
    margin-left: -4px;
    border-radius: 50%;
    color: var(--muted);
  }
  .marks li button:hover {
    color: var(--text);
  }
  .marks b,
  .marked b {
    flex: none;
    width: 18px;
    border-radius: 50%;
    background: var(--agent);
    color: #fff;
    font-size: 11px;
    font-weight: 600;
    line-height: 18px;
    text-align: center;
  }
  .marks .hint {
    flex: 1 0 auto;
    max-width: calc(100% - 22px);
  }
  .marks .hint:has(+ button) {
    flex-shrink: 1;
  }
  .ends > :first-child {
    flex: 1;
    font-size: 12px;
  }
  .ends select {
    min-width: 0;
  }
  .marked {
    position: absolute;
    outline: 2px solid var(--agent);
    box-shadow: 0 0 0 3px #fffc;
  }
  .marked b {
    position: absolute;
    box-shadow: 0 0 0 1.5px #fff;
  }

  .badged {
    position: relative;
    flex: none;
  }
  .badged .dot {
    position: absolute;
    top: 3px;
    right: 2px;
    background: var(--attention);
    box-shadow: 0 0 0 2px var(--chrome);
    pointer-events: none;
  }
  .badged .dot[data-state='delivered'] {
    background: var(--good);
  }
  .sent-note strong {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
  }
  .sent-note > .icon {
    color: var(--muted);
  }
  .sent-note[data-state='delivered'] > .icon {
    color: var(--good);
  }
`;
