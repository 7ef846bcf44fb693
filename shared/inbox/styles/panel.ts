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
  [part='toolbar'] { display: flex; flex-wrap: wrap; align-items: center; gap: 10px 12px; padding: 0 20px 16px; }
  .folders { display: flex; padding: 3px; border-radius: var(--_radius); background: var(--_subtle); }
  [part='folder'] { height: 30px; padding: 0 12px; border-radius: calc(var(--_radius) - 2px); color: var(--_muted); font-weight: 500; }
  [part='folder'][aria-pressed='true'] { background: var(--_background); color: var(--_text); box-shadow: 0 0 0 1px var(--_border); }
  .search { display: grid; flex: 1 1 180px; min-width: 0; }
  .search svg { grid-area: 1 / 1; align-self: center; width: 16px; margin: 0 10px; color: var(--_muted); pointer-events: none; }
  [part='search'] {
    grid-area: 1 / 1; width: 100%; min-width: 0; height: 36px; padding: 0 10px; padding-inline-start: 32px; appearance: none;
    border: var(--_line); border-radius: var(--_radius);
  }
  ::placeholder { color: var(--_muted); opacity: 1; }
  [part='archive-all'] { margin-inline-start: auto; margin-inline-end: -8px; font-size: 0.93em; }
  @media (max-width: 480px) {
    .search { flex-basis: 100%; order: 1; }
  }
  [part='filters'] { display: flex; flex-wrap: wrap; gap: 10px 12px; padding: 0 20px 16px; }
  /* Four in a row, or two and two when the panel is narrower than 520px. One that is set has room for its text. */
  .filter {
    display: grid; flex: 1 1 0; grid-template-columns: minmax(0, auto);
    min-width: max(110px, min((520px - 100%) * 99, 40%)); max-width: 100%;
  }
  .filter[data-set] { flex-basis: auto; }
  .filter label { margin-bottom: 4px; color: var(--_muted); font-size: 0.86em; }
  .filter svg { grid-area: 2 / 1; place-self: center flex-end; width: 16px; margin: 0 9px; pointer-events: none; }
  select {
    grid-area: 2 / 1; width: 100%; height: 36px; padding: 0 10px; padding-inline-end: 28px; appearance: none;
    border: var(--_line); border-radius: var(--_radius); background: var(--_background); text-overflow: ellipsis;
  }
  [data-set] select { border-color: var(--_accent); }
`;
