import { type CSSResult, css } from 'lit';

/** The rows, and the loading, empty and error states. Only `data-urgent` rows get a warning colour. */
export const feedStyles: CSSResult = css`
  #feed { outline: 0; }
  ul { list-style: none; }
  ul[inert] { opacity: 0.5; transition: opacity 0.15s 0.15s; }
  li, .ghost { position: relative; padding: 14px 20px; }
  li { display: flex; gap: 12px; cursor: pointer; }
  li + li, .ghost + .ghost { border-top: 1px solid var(--_border); }
  li[data-busy] { cursor: progress; }
  @media (hover: hover) {
    li:hover { background: color-mix(in srgb, var(--_subtle) 60%, transparent); }
  }
  li[part~='unread']::after {
    content: ''; position: absolute; top: 21px; right: 20px;
    width: 8px; height: 8px; border-radius: 50%; background: var(--_accent); forced-color-adjust: none;
  }
  [part='item-icon'] {
    display: grid; flex: none; place-items: center; width: 34px; height: 34px;
    border-radius: 50%; background: var(--_subtle); color: var(--_muted);
  }
  .text { flex: 1; min-width: 0; overflow-wrap: anywhere; }
  [part='item-title'] { display: block; max-width: 100%; padding-right: 16px; outline: 0; text-align: start; }
  [part='item-title']:focus-visible::before {
    content: ''; position: absolute; inset: 3px; border: 2px solid var(--_accent); border-radius: var(--_radius);
    pointer-events: none;
  }
  [part~='unread'] [part='item-title'] { font-weight: 600; }
  [part='item-body'] { max-width: 80ch; margin-top: 2px; color: var(--_muted); white-space: pre-wrap; }
  [part='item-meta'] {
    display: flex; flex-wrap: wrap; align-items: center; gap: 2px 8px;
    margin-top: 6px; color: var(--_muted); font-size: 0.86em;
  }
  .category::after { content: '·' / ''; margin-left: 8px; }
  li:not([part~='opened']):has(:focus-visible) time::after { content: ' (' attr(title) ')'; }
  [part='severity'] { padding: 0 6px; border-radius: calc(var(--_radius) / 2); background: var(--_subtle); font-weight: 500; }
  [data-urgent] :is([part='item-icon'], [part='severity']) { background: var(--_danger-subtle); color: var(--_danger); }
  li[part~='critical'] [part='severity'] { background: var(--_danger); color: var(--_background); }
  [part='notice'], [part='alert'] {
    padding: 6px 10px; border: 1px solid var(--_border); border-radius: var(--_radius);
    background: var(--_subtle); font-size: 0.93em;
  }
  [part='notice'] { width: fit-content; margin-top: 8px; }
  [part='notice'] .link { min-height: 24px; padding: 0; text-decoration: underline; text-underline-offset: 3px; }
  [part='alert'] { margin: 12px 20px 4px; }
  .state { display: grid; justify-items: center; gap: 4px; padding: 64px 20px; color: var(--_muted); text-align: center; }
  .state > svg {
    width: 56px; height: 56px; margin-bottom: 10px; padding: 15px;
    border-radius: 50%; background: var(--_subtle); stroke-width: 1.5;
  }
  .state strong { color: var(--_text); font-weight: 600; }
  .state button { margin-top: 10px; }
  .ghost { padding-left: 66px; animation: pulse 0.9s infinite alternate; }
  .ghost i, .ghost::before { display: block; height: 12px; border-radius: 17px; background: var(--_border); }
  .ghost::before { content: ''; position: absolute; left: 20px; width: 34px; height: 34px; }
  .ghost i { width: 45%; margin: 5px 0 11px; }
  .ghost i + i { width: 90%; }
  .ghost i:last-child { width: 25%; margin-bottom: 4px; }
  @keyframes pulse { from { opacity: 0.35; } to { opacity: 0.8; } }
`;
