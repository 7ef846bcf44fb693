import { type CSSResult, css } from 'lit';

/** The panel of the centre, the list and the preferences, and the centre's filters. */
export const panelStyles: CSSResult = css`
  :host { display: block; }
  [part='panel'] {
    position: relative; border: var(--_line); border-radius: calc(var(--_radius) * 1.5);
    background: var(--_background); color: var(--_text);
  }
  div.title { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 10px; }
  [part='count'] { color: var(--_muted); font-size: 0.93em; white-space: nowrap; }
  #feed { border-top: var(--_line); }
  [part='filters'] { display: flex; flex-wrap: wrap; gap: 10px 12px; padding: 0 20px 16px; }
  /* Four in a row, or two and two when the panel is narrower than 520px. */
  .filter { display: grid; flex: 1 1 max(110px, min((520px - 100%) * 99, 40%)); min-width: 0; max-width: 260px; }
  .filter label { margin-bottom: 4px; color: var(--_muted); font-size: 0.86em; }
  .filter svg { grid-area: 2 / 1; place-self: center flex-end; width: 16px; margin: 0 9px; pointer-events: none; }
  select {
    grid-area: 2 / 1; width: 100%; height: 36px; padding: 0 10px; padding-inline-end: 28px; appearance: none;
    border: var(--_line); border-radius: var(--_radius); background: var(--_background); text-overflow: ellipsis;
  }
  select[data-set] { border-color: var(--_accent); }
`;
