import type { Catalog } from '../catalog/catalog.js';
import { createInterpreter } from '../catalog/interpret.js';
import { formatEvent, readEncoded } from '../contract/envelope.js';
import { encodeEvent } from './encode.js';

/** Makes the function that puts an event through the writer's own checks, in every language of its entry. */
export function createValidator(catalog: Catalog): (event: unknown) => void {
  const interpret = createInterpreter(catalog);
  return (event) => {
    const { type, data } = readEncoded(formatEvent(encodeEvent(event)));
    const meaning = interpret(type, data);
    if (meaning.kind !== 'notification') return;
    for (const locale of Object.keys(catalog.entries.get(type)?.text ?? {})) meaning.text(locale);
  };
}
