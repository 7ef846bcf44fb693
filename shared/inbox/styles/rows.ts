import { type CSSResult, css } from 'lit';

/** The rows and threads. Only `data-urgent` rows get a warning colour. */
export const rowStyles: CSSResult = css`
  #feed { outline: 0; }
  ul { list-style: none; }
  ul[aria-busy='true'] { opacity: 0.5; pointer-events: none; transition: opacity 0.15s 0.15s; }
  li[part~='item'] { position: relative; display: flex; flex-wrap: wrap; gap: 0 12px; padding: 14px 20px; cursor: pointer; }
  li + li { border-top: var(--_line); }
  [part='item-icon'] {
    display: grid; flex: none; place-items: center; width: 34px; height: 34px;
    border-radius: 50%; background: var(--_subtle); color: var(--_muted);
  }
  [part='item-leading'] { display: grid; flex: none; place-items: flex-start center; min-width: 34px; }
  [part='item-actions'] { display: block; width: fit-content; margin-top: 8px; cursor: auto; }
  li[aria-busy='true'] { cursor: progress; }
  li[aria-busy='true'] [part='item-icon'] { animation: pulse 0.6s 0.2s infinite alternate; }
  /* A quick answer ends before its "Opening…" is seen. */
  li[aria-busy='true'] span[role] { color: var(--_accent); font-weight: 500; animation: appear 0.1s 0.2s backwards; }

  .text { flex: 1; min-width: 0; overflow-wrap: anywhere; }
  [part='item-title'] { display: block; max-width: 100%; outline: 0; text-align: start; }
  [part='item-title']:focus-visible::before {
    content: ''; position: absolute; top: 3px; right: 3px; bottom: 3px; left: 3px;
    border: 2px solid var(--_accent); border-radius: var(--_radius); pointer-events: none;
  }
  [part~='unread'] [part='item-title'] { font-weight: 600; }
  /* A short text in the other direction stays beside its icon. */
  [part='item-body'] { width: fit-content; max-width: min(80ch, 100%); margin-top: 2px; color: var(--_muted); white-space: pre-wrap; }
  [part='item-body'], [part='item-title'] [dir] {
    display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: var(--_lines, 3);
  }
  [part~='opened'], [data-whole] { --_lines: none; }
  [part='show-more'] { min-height: 24px; margin: -3px 0; color: var(--_accent); font-weight: 500; }
  [part='item-meta'] {
    display: flex; flex-wrap: wrap; align-items: center; gap: 2px 8px;
    margin-top: 6px; color: var(--_muted); font-size: 0.86em;
  }
  .category { display: flex; align-items: center; gap: 8px; }
  .category::after { content: ''; border: 1px solid; border-radius: 50%; }
  li:not([part~='opened']) :focus-visible ~ p time::after { content: ' (' attr(title) ')'; }
  [part='severity'] { padding: 0 6px; border-radius: calc(var(--_radius) / 2); background: var(--_subtle); font-weight: 500; }
  [data-urgent] [part='item-icon'], [data-urgent] [part='severity'] { background: var(--_danger-subtle); color: var(--_danger); }
  li[part~='critical'] [part='severity'] { background: var(--_danger); color: var(--_background); }
  [part='notice'] {
    width: fit-content; margin-top: 8px; padding: 6px 10px;
    border: var(--_line); border-radius: var(--_radius); background: var(--_subtle); font-size: 0.93em;
  }
  [part='notice'] .link { min-height: 24px; padding: 0; text-decoration: underline; }

  .actions { display: flex; flex-direction: column; margin: -5px -8px; }
  [part='toggle-read']::before { content: ''; padding: 3px; border: 1.5px solid #8891a0; border-radius: 50%; }
  [part~='unread'] [part='toggle-read']::before { padding: 0; border: 5px solid var(--_accent); }
  .tools { display: flex; }
  @media (hover: hover) {
    [part='more'] { display: none; }
    .actions { width: 32px; }
    .tools { position: absolute; right: 12px; bottom: 2px; left: 12px; justify-content: flex-end; pointer-events: none; }
    .tools button { pointer-events: auto; }
    /* The tools lie beside the row's last line. */
    [part='item-meta'], .thread-controls { padding-inline-end: 28px; }
    li:not(:hover):not(:focus-within) > .tools :not([aria-pressed='true']).icon { opacity: 0; }
  }
  @media (hover: none) {
    .tools { flex-basis: 100%; flex-wrap: wrap; gap: 8px; margin-top: 10px; justify-content: flex-end; font-size: 0.93em; }
    .tools:not([data-open]) { display: none; }
    .tools .icon { width: auto; min-height: 40px; padding: 0 12px; gap: 6px; border: var(--_line); color: var(--_text); }
    .tools .icon::after { content: attr(title); }
    .thread-controls { margin-inline-end: -28px; }
  }

  .thread-controls { display: flex; flex-wrap: wrap; gap: 4px; margin-top: 8px; font-size: 0.86em; }
  .thread-controls button { min-height: 28px; }
  [part='thread-toggle'] { border: var(--_line); background: var(--_background); box-shadow: 0 4px 0 -2px var(--_border); }
  [part='thread-toggle'] svg { width: 14px; }
  [aria-expanded='true'][part='thread-toggle'] svg { transform: scaleY(-1); }
  [part='thread-toggle'][data-unread] { font-weight: 600; }
  li[part='thread'] { margin-bottom: 12px; margin-inline-start: 36px; border-top: 0; border-inline-start: 2px solid var(--_border); }
  [part='thread'] li[part~='item'], [part='thread'] [part='pager'] { padding: 10px 20px; padding-inline-start: 28px; }
  [part='thread'] [part='pager'] { position: sticky; bottom: 0; background: var(--_background); }
  [part='thread'] [part='item-icon'], [part='thread'] .category, [part='thread'] [part='mute'] { display: none; }
`;
