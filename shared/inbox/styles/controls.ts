import { type CSSResult, css } from 'lit';

/** The reset, the buttons, the header, the pager and the preferences' switches. */
export const controlStyles: CSSResult = css`
  * { box-sizing: border-box; }
  h2, h3, p, ul, button, select, input { margin: 0; padding: 0; border: 0; background: none; color: inherit; font: inherit; }
  button, select { cursor: pointer; touch-action: manipulation; }
  svg {
    flex: none; width: 18px; height: 18px; fill: none;
    stroke: currentColor; stroke-width: 1.7; stroke-linecap: round; stroke-linejoin: round;
  }
  /* A word that was left in English keeps its own direction in a right-to-left page. */
  p, span, strong, time, [part='new'], [part='thread-toggle'] { unicode-bidi: plaintext; }
  :focus-visible { outline: 2px solid var(--_accent); outline-offset: -2px; }
  .visually-hidden { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
  .link, .icon, [part='button'], [part='thread-toggle'] {
    display: inline-flex; align-items: center; justify-content: center; gap: 4px;
    min-height: 32px; padding: 0 8px; border-radius: var(--_radius); font-weight: 500; text-decoration: none;
  }
  .link { color: var(--_accent); line-height: 1.2; }
  .icon { flex: none; width: 32px; padding: 0; color: var(--_muted); }
  [part='button'] { padding: 0 14px; border: var(--_line); color: var(--_text); }
  [aria-pressed='true'] { background: var(--_subtle); color: var(--_accent); }
  [aria-disabled='true'] { color: var(--_muted); opacity: 0.55; cursor: default; }
  @media (hover: hover) {
    .link:hover, .icon:hover, [part='button']:hover, [part='bell']:hover, [role='switch']:hover, li[part~='item']:hover {
      background: #8891a012;
    }
  }

  [part='header'] { display: flex; align-items: center; gap: 2px; padding: 14px 12px; }
  .title { flex: 1; padding: 0 8px; }
  [part='heading'] { font-size: 1.2em; font-weight: 600; white-space: nowrap; }
  [part='read-all'] { font-size: 0.93em; text-align: end; }

  [part='pager'] {
    display: flex; align-items: center; gap: 8px; padding: 12px 20px;
    border-top: var(--_line); color: var(--_muted); font-size: 0.93em; white-space: nowrap;
  }
  [part='pager'] button { flex: none; width: 32px; padding: 0 0 3px; font: 22px/1 sans-serif; }
  [part='pager'] b { font-weight: 400; }
  .total { margin-inline-end: auto; }
  [part='page-input'] {
    width: 48px; height: 32px; border: var(--_line); border-radius: var(--_radius);
    color: var(--_text); text-align: center; appearance: textfield;
  }
  ::-webkit-inner-spin-button { display: none; }

  [part='preferences'] { padding: 16px 12px; border-top: var(--_line); }
  [part='preferences'] > p:first-child, h3 { padding: 0 8px; color: var(--_muted); font-size: 0.93em; }
  h3 { margin: 20px 0 4px; font-weight: 600; }
  [role='switch'] {
    display: flex; align-items: center; justify-content: space-between; gap: 12px;
    width: 100%; padding: 10px 8px; border-radius: var(--_radius); text-align: start;
  }
  [role='switch'] i { display: flex; flex: none; width: 36px; border: 3px solid transparent; border-radius: 10px; background: #8891a0; }
  [role='switch'] i::before { content: ''; border: 7px solid var(--_background); border-radius: 50%; }
  [aria-checked='true'] i { justify-content: flex-end; background: var(--_accent); }
  [role='switch'][aria-busy='true'] i { animation: pulse 0.6s 0.2s infinite alternate; }

  @media (prefers-reduced-motion: reduce) {
    * { animation: none !important; transition: none !important; }
  }
`;
