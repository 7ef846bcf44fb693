import type { Severity } from '../contract/constants.js';
import type { Catalog } from './catalog.js';
import type { Text } from './entry.js';
import { createInterpreter, type Draft as NewDraft } from './interpret.js';
import type { LocaleAndZone } from './locale.js';
import type { Reference } from './target.js';

/** @deprecated Use interpret.ts. */
export interface Draft extends Record<'accounts' | 'customers' | 'roles' | 'shops', string[]>, Text, Reference {
  category: string;
  severity: Severity;
  expires_at: string | null;
}

/** @deprecated Use interpret.ts. */
export type Renderer = (type: string, data: Record<string, unknown>) => Draft;

/** @deprecated Use `createInterpreter`. */
export function createRenderer(catalog: Catalog, defaults: LocaleAndZone): Renderer {
  const interpret = createInterpreter(catalog, defaults);
  return (type, data) => {
    const { audience, text, ...draft } = interpret(type, data) as NewDraft;
    return { ...draft, ...audience, ...text() };
  };
}
