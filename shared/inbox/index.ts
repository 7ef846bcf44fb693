export type { OpenEvent, QueryEvent } from './controllers/events.js';
export type { ItemContent, RenderItem } from './controllers/host-content.js';
export * from './core.js';
export { BelfryBell } from './elements/bell.js';
export { BelfryCenter, BelfryList, BelfryPreferences } from './elements/panels.js';
export type { Messages } from './messages.js';
export type { QueryInput } from './query.js';
