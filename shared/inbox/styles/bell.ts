import { type CSSResult, css } from 'lit';

/** The bell and its drawer. The badge lies over the bell, whose size therefore never changes. */
export const bellStyles: CSSResult = css`
  :host { position: relative; display: inline-block; flex: none; vertical-align: middle; }
  [part='bell'] {
    display: grid; grid-template: 100% / 100%; place-items: center;
    width: var(--belfry-bell-size, 44px); height: var(--belfry-bell-size, 44px); border-radius: var(--_radius);
  }
  [part='bell'] svg { grid-area: 1 / 1; width: 55%; height: 55%; }
  [part='badge'], [part='tab-count'] {
    min-width: 16px; padding: 0 4px; border-radius: 8px;
    font-size: 10.5px; font-weight: 600; line-height: 16px; text-align: center;
  }
  [part='badge'] {
    grid-area: 1 / 1; align-self: flex-start; margin: 1px -24%; margin-inline-start: 24%;
    background: var(--_accent); color: var(--_on-accent);
  }
  [data-stale] svg { opacity: 0.5; }
  [data-stale] [part='badge'] { background: var(--_muted); }
  .caption {
    position: absolute; top: 78%; right: -6px; left: -6px; display: flex; justify-content: flex-end;
    font-size: 10px; font-weight: 500; line-height: 12px; white-space: nowrap; pointer-events: none;
  }
  [part='bell-status'] { flex: 1 0 auto; text-align: center; }
  dialog {
    --_lines: 2;
    width: var(--belfry-drawer-width, 420px); max-width: 100%; height: 100%; max-height: none;
    margin: 0; margin-inline-start: auto; padding: 0; border: 0; outline: var(--_line);
    background: var(--_background); color: var(--_text); box-shadow: 0 0 48px #0003;
    font-weight: 400; text-align: start; white-space: normal; cursor: auto; animation: appear 0.12s ease-out;
  }
  dialog::backdrop { background: #0b0e1452; }
  .sheet { display: flex; flex-direction: column; height: 100%; }
  [part='tabs'] { display: flex; flex-wrap: wrap; margin-top: -6px; padding: 0 10px; }
  [role='tab'] {
    position: relative; display: flex; align-items: center; gap: 5px; height: 40px; padding: 0 9px;
    border-radius: var(--_radius); outline-offset: -4px; color: var(--_muted); font-weight: 500; white-space: nowrap;
  }
  [role='tab']:hover, [aria-selected='true'] { color: var(--_text); }
  [aria-selected='true']::after {
    content: ''; position: absolute; right: 9px; bottom: 0; left: 9px; border-top: 2px solid var(--_accent);
  }
  [part='tab-count'] { background: var(--_subtle); }
  [aria-selected='true'] [part='tab-count'] { background: var(--_accent); color: var(--_on-accent); }
  .scroll { position: relative; flex: 1; overflow-y: auto; }
  @supports (overscroll-behavior: contain) {
    .scroll { overscroll-behavior: contain; }
  }
  [role='tabpanel'] { border-top: var(--_line); }
  .new { position: relative; top: 0; }
  [part='view-all'] { flex: none; height: 48px; border-top: var(--_line); border-radius: 0; outline-offset: -4px; }
  @media (max-width: 480px) {
    dialog { width: 100%; }
    [role='tab'] { gap: 3px; }
    /* Four tabs with their numbers do not fit a phone, so each number becomes a dot. */
    [part='tab-count'] { min-width: 0; margin-top: -12px; padding: 3px; background: var(--_accent); font-size: 0; line-height: 0; }
  }
`;
