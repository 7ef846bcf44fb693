import { type CSSResult, css } from 'lit';

/** The panel of the centre and of the list, with its filters and pager. */
export const pageStyles: CSSResult = css`
  :host { display: block; }
  [part='panel'] {
    position: relative; overflow: hidden; border: 1px solid var(--_border); border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background); color: var(--_text);
  }
  [part='header'] { padding-bottom: 14px; }
  .title { display: flex; flex: 1; flex-wrap: wrap; align-items: baseline; gap: 0 10px; }
  [part='count'] { color: var(--_muted); font-size: 0.93em; white-space: nowrap; }
  #feed { border-top: 1px solid var(--_border); }
  [part='alert'] { margin: 0 20px 14px; }
  [part='filters'] { display: flex; flex-wrap: wrap; gap: 10px 12px; padding: 0 20px 16px; }
  .filter { position: relative; flex: 1 1 max(110px, min((520px - 100%) * 99, 40%)); min-width: 0; max-width: 260px; }
  .filter label { display: block; margin-bottom: 4px; color: var(--_muted); font-size: 0.86em; }
  .filter svg { position: absolute; right: 9px; bottom: 10px; width: 16px; height: 16px; pointer-events: none; }
  select {
    width: 100%; height: 36px; padding: 0 28px 0 10px; appearance: none; text-overflow: ellipsis;
    border: 1px solid var(--_border); border-radius: var(--_radius); background: var(--_background);
  }
  [part='pager'] {
    display: flex; align-items: center; gap: 10px; padding: 12px 20px;
    border-top: 1px solid var(--_border); color: var(--_muted); font-size: 0.93em;
  }
  [part='pager'] button { width: 32px; padding: 0; }
  .total { margin-right: auto; }
`;
