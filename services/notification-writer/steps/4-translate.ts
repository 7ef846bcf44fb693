import { parseVariant } from '../../../shared/audience/variant.js';
import type { Text } from '../../../shared/catalog/entry.js';
import type { AddressedEvent } from '../attempt.js';
import type { Failures } from '../failures.js';
import { runEntries } from '../run-entries.js';

function translateOne(event: AddressedEvent): AddressedEvent {
  let translations: Record<string, Text> | undefined;
  for (const variant of event.recipients.variants ?? []) {
    const { locale, timeZone } = parseVariant(variant);
    const text = event.draft.text(locale, timeZone);
    if (text.title === event.text.title && text.body === event.text.body) continue;
    translations ??= {};
    translations[variant] = text;
  }
  return translations ? { ...event, translations } : event;
}

/** Writes each notification's text in every language and time zone that its recipients have. */
export async function translate(events: AddressedEvent[], failures: Failures): Promise<AddressedEvent[]> {
  if (events.every((event) => event.recipients.variants === undefined)) return events;
  const translated: AddressedEvent[] = [];
  for (const [index, result] of (await runEntries(events, translateOne)).entries()) {
    const { attempt, draft } = events[index] as AddressedEvent;
    if ('value' in result) translated.push(result.value);
    else failures.add(attempt, result.error, draft);
  }
  return translated;
}
