import { type CSSResult, css, unsafeCSS } from 'lit';

/** Each colour's light and dark default. A host overrides one with `--belfry-<name>`. */
const COLOURS = {
  background: ['#fff', '#191c22'],
  text: ['#1b2029', '#e9ecf1'],
  muted: ['#5b6472', '#a2abb9'],
  border: ['#e2e5ea', '#2f343e'],
  subtle: ['#f3f5f8', '#242932'],
  accent: ['#2557d6', '#8ab0ff'],
  'on-accent': ['#fff', '#101a30'],
  danger: ['#b9251c', '#ff9d94'],
  'danger-subtle': ['#fdeeec', '#3d2121'],
} as const;

function colours(pick: (light: string, dark: string) => string): CSSResult {
  const entries = Object.entries(COLOURS);
  return unsafeCSS(
    entries.map(([name, [light, dark]]) => `--_${name}:var(--belfry-${name},${pick(light, dark)})`).join(';'),
  );
}

const lightColours = colours((light) => light);
const darkColours = colours((_, dark) => dark);
const adaptiveColours = colours((light, dark) => `light-dark(${light},${dark})`);

/** Colours and type. A browser without `light-dark()` cannot follow the page's `color-scheme`, only `theme`. */
export const themeStyles: CSSResult = css`
  :host {
    ${lightColours};
    --_radius: var(--belfry-radius, 8px);
    --_line: 1px solid var(--_border);
    font-family: var(--belfry-font-family, inherit);
    font-size: var(--belfry-font-size, 14px);
    line-height: 1.5;
  }
  @supports (color: light-dark(red, red)) {
    :host { ${adaptiveColours}; }
  }
  :host([theme='light']) { color-scheme: light; }
  :host([theme='dark']) { color-scheme: dark; ${darkColours}; }
  :host([theme='auto']) { color-scheme: light dark; }
  @media (prefers-color-scheme: dark) {
    :host([theme='auto']) { ${darkColours}; }
  }
  :host([hidden]) { display: none; }
`;
