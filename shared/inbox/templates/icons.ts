import { html, type TemplateResult } from 'lit';

const CIRCLE = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';
const BELL = 'M6 9.5a6 6 0 0 1 12 0v3.8l1.7 3.2H4.3L6 13.3zM10 20a2.4 2.4 0 0 0 4 0';
const TRAY = 'M3 5h18v4H3zM5 9v11h14V9';

const PATHS = {
  // What a category's `icon` may name.
  bell: BELL,
  clipboard: 'M9 4H6v17h12V4h-3M9 3h6v3H9zM9 12h6M9 16h4',
  clock: `${CIRCLE}M12 8v4l3 2`,
  refresh: 'M20 11A8 8 0 0 0 5 8M5 4v4h4M4 13a8 8 0 0 0 15 3M19 20v-4h-4',
  info: `${CIRCLE}M12 11v5M12 8v.1`,
  alert: 'M12 4 3 20h18zM12 10v4M12 17v.1',
  comment: 'M4 5h16v11h-9l-4 4v-4H4z',
  mention: 'M16 12a4 4 0 1 0-8 0 4 4 0 0 0 8 0c0 5 5 4 5 0a9 9 0 1 0-5 8',
  check: `${CIRCLE}M8 12l3 3 5-6`,
  card: 'M3 6h18v13H3zM3 10h18M7 15h3',
  user: 'M16 8a4 4 0 1 0-8 0 4 4 0 0 0 8 0M5 21a7 6 0 0 1 14 0',
  box: 'M4 7v10l8 4 8-4V7l-8-4zl8 4 8-4M12 11v10',
  // The controls.
  mute: `${BELL}M4 3l16 18`,
  settings: 'M4 8h8m4 0h4M4 16h4m4 0h8M16 8a2 2 0 1 0-4 0 2 2 0 0 0 4 0M12 16a2 2 0 1 0-4 0 2 2 0 0 0 4 0',
  search: 'M17 11a6 6 0 1 0-12 0 6 6 0 0 0 12 0m-1.5 4.5L20 20',
  archive: `${TRAY}M10 13h4`,
  unarchive: `${TRAY}M12 17v-5m-2.5 2.5L12 12l2.5 2.5`,
  more: 'M5 12h1m5.5 0h1m5.5 0h1',
  close: 'm6 6 12 12M18 6 6 18',
  down: 'm6 9 6 6 6-6',
};

/** A decorative line icon in the present text colour. A name that has none gives the bell. */
export function icon(name?: keyof typeof PATHS | (string & {}) | null): TemplateResult {
  const path = Object.entries(PATHS).find(([known]) => known === name)?.[1] ?? BELL;
  return html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d=${path}></path></svg>`;
}
