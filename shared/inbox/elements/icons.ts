import { html, type TemplateResult } from 'lit';

const PATHS = {
  bell: 'M6 9.5a6 6 0 0 1 12 0v3.8l1.7 3.2H4.3L6 13.3zM10 20a2.4 2.4 0 0 0 4 0',
  approval: 'M9 4H6v17h12V4h-3M9 2.8h6V6H9zM9 12h6M9 16h4',
  expiry: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7.5V12l3 2',
  sync: 'M20 11a8 8 0 0 0-14.5-3.6M5 3.5V8h4.5M4 13a8 8 0 0 0 14.5 3.6M19 20.5V16h-4.5',
  system: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5.5M12 7.8v.1',
  alert: 'M12 3.5 2.5 20h19zM12 10v4.2M12 17v.1',
  readAll: 'm2.5 13 4.5 4.5L17 7M12.5 16.5l1 1L22 8.5',
  close: 'm6 6 12 12M18 6 6 18',
  previous: 'm14.5 6-6 6 6 6',
  next: 'm9.5 6 6 6-6 6',
  down: 'm6 9.5 6 6 6-6',
};

/** A decorative line icon in the present text colour. */
export function icon(name: keyof typeof PATHS): TemplateResult {
  return html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]}></path></svg>`;
}
