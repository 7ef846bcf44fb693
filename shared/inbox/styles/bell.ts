import { type CSSResult, css } from 'lit';

/** The bell and its drawer. The badge lies over the bell, whose size therefore never changes. */
export const bellStyles: CSSResult = css`
  :host { display: inline-block; flex: none; vertical-align: middle; }
  [part='bell'], [part='close'] { display: grid; flex: none; place-items: center; border-radius: var(--_radius); }
  [part='bell'] { position: relative; width: var(--belfry-bell-size, 44px); height: var(--belfry-bell-size, 44px); }
  [part='bell'] svg { width: 55%; height: 55%; }
  @media (hover: hover) {
    [part='bell']:hover { background: color-mix(in srgb, currentColor 8%, transparent); }
  }
  [part='badge'], [part='tab-count'] {
    min-width: 16px; padding: 0 4px; border-radius: 8px;
    font-size: 10.5px; font-weight: 600; line-height: 16px; text-align: center;
  }
  [part='badge'] {
    position: absolute; top: 1px; left: 74%; translate: -50%; background: var(--_accent); color: var(--_on-accent);
  }
  dialog {
    width: var(--belfry-drawer-width, 420px); max-width: 100%; height: 100%; max-height: none;
    margin: 0 0 0 auto; padding: 0; border: 0; outline: 1px solid var(--_border);
    background: var(--_background); color: var(--_text); box-shadow: 0 0 48px #0003;
    font-weight: 400; text-align: start; white-space: normal; cursor: auto; animation: enter 0.18s ease-out;
  }
  dialog::backdrop { background: #0b0e1452; }
  @keyframes enter { from { translate: 32px; } }
  .sheet { display: flex; flex-direction: column; height: 100%; }
  [part='close'] { width: 34px; height: 34px; color: var(--_muted); }
  [part='tabs'] {
    display: flex; flex: none; padding: 0 10px; overflow-x: auto; scrollbar-width: none;
    box-shadow: inset 0 -1px var(--_border);
  }
  [role='tab'] {
    position: relative; display: flex; align-items: center; gap: 5px; height: 40px; padding: 0 10px;
    border-radius: var(--_radius); outline-offset: -4px; color: var(--_muted); font-weight: 500; white-space: nowrap;
  }
  [role='tab']:hover, [aria-selected='true'] { color: var(--_text); }
  [aria-selected='true']::after { content: ''; position: absolute; inset: auto 10px 0; border-top: 2px solid var(--_accent); }
  [part='tab-count'] { background: var(--_subtle); }
  [aria-selected='true'] [part='tab-count'] { background: var(--_accent); color: var(--_on-accent); }
  .scroll { position: relative; flex: 1; overflow-y: auto; overscroll-behavior: contain; }
  li:not([part~='opened']) :is([part='item-body'], [part='item-title'] [dir]) {
    display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2;
  }
  a.link { flex: none; height: 48px; border-top: 1px solid var(--_border); border-radius: 0; outline-offset: -4px; }
  @media (max-width: 480px) {
    dialog { width: 100%; }
    [part='read-all'] svg { display: none; }
    [role='tab'] { gap: 3px; }
    /* Four tabs with their numbers do not fit a phone, so each number becomes a dot. */
    [part='tab-count'] { min-width: 0; margin-top: -12px; padding: 3px; background: var(--_accent); font-size: 0; line-height: 0; }
  }
`;
