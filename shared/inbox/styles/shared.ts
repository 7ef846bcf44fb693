import type { CSSResultGroup } from 'lit';
import { controlStyles } from './controls.js';
import { rowStyles } from './rows.js';
import { stateStyles } from './states.js';
import { themeStyles } from './theme.js';

/**
 * What every component uses. Chromium 86 has no `:is()`, `inset` or `margin-inline`, so sides are written out, as
 * `inline-start` and `inline-end` for the sake of right-to-left pages.
 */
export const sharedStyles: CSSResultGroup = [themeStyles, controlStyles, rowStyles, stateStyles];
