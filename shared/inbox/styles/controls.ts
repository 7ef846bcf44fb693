import { type CSSResult, css } from 'lit';

/** The reset, buttons and header that every component uses. */
export const controlStyles: CSSResult = css`
  * { box-sizing: border-box; }
  h2, p, ul { margin: 0; padding: 0; }
  svg {
    flex: none; width: 18px; height: 18px; fill: none;
    stroke: currentColor; stroke-width: 1.7; stroke-linecap: round; stroke-linejoin: round;
  }
  button, select { margin: 0; padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
  :focus-visible { outline: 2px solid var(--_accent); outline-offset: 1px; }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
  .link, [part='button'] {
    display: inline-flex; align-items: center; justify-content: center; gap: 6px;
    min-height: 32px; padding: 0 8px; border-radius: var(--_radius); font-weight: 500; text-decoration: none;
  }
  .link { color: var(--_accent); }
  [part='button'] { padding: 0 14px; border: 1px solid var(--_border); color: var(--_text); }
  [aria-disabled='true'] { color: var(--_muted); opacity: 0.55; cursor: default; }
  @media (hover: hover) {
    :is(.link, [part='button'], [part='close']):not([aria-disabled='true']):hover { background: var(--_subtle); }
  }
  [part='header'] { display: flex; align-items: center; gap: 4px; padding: 14px 12px 10px 20px; }
  [part='heading'] { font-size: 1.2em; font-weight: 600; white-space: nowrap; }
  [part='read-all'] { margin-left: auto; font-size: 0.93em; line-height: 1.2; text-align: end; }
  @media (prefers-reduced-motion: reduce) {
    *, ::backdrop { animation: none !important; transition: none !important; }
  }
`;
