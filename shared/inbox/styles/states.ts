import { type CSSResult, css } from 'lit';

/** The bars above a list, the button for arrivals, and the loading, empty and error states. */
export const stateStyles: CSSResult = css`
  .bar {
    display: flex; align-items: center; justify-content: space-between; min-height: 44px; padding: 6px 12px;
    border-top: var(--_line); background: var(--_subtle); font-size: 0.93em;
  }
  .bar span { padding: 0 8px; }
  .bar button { flex: none; }
  .in-place .bar { border: 0; }
  /* It has no height, so that no row moves when it appears. The button lies on the list's edge, between two paddings. */
  .new { position: sticky; top: var(--belfry-sticky-top, 80px); z-index: 1; height: 0; text-align: center; }
  [part='new'] {
    height: 24px; margin-top: -9px; padding: 0 14px; border-radius: 12px; outline-offset: 2px; vertical-align: top;
    background: var(--_accent); color: var(--_on-accent); box-shadow: 0 2px 8px #0003; font-size: 0.93em; font-weight: 600;
  }
  .state { display: grid; justify-items: center; gap: 4px; padding: 64px 20px; color: var(--_muted); text-align: center; }
  .state > svg {
    width: 56px; height: 56px; margin-bottom: 10px; padding: 15px;
    border-radius: 50%; background: var(--_subtle); stroke-width: 1.5;
  }
  .state strong { color: var(--_text); font-weight: 600; }
  .state button { margin-top: 10px; }
  .ghost { display: grid; grid-template-columns: 34px 1fr; gap: 10px 12px; padding: 20px; animation: pulse 0.9s infinite alternate; }
  .ghost i, .ghost::before { height: 12px; border-radius: 17px; background: var(--_border); }
  .ghost::before { content: ''; grid-row: span 2; height: 34px; }
  .ghost i:first-child { width: 45%; }
  @keyframes pulse { to { opacity: 0.35; } }
  @keyframes appear { from { opacity: 0; } }
`;
