// The events that `belfry dev` can publish with a catalog: the demo's sample, and a trial for the user to paste.
import type { z } from 'zod';
import type { Catalog } from '../../../shared/catalog/catalog.js';
import { jsonSchemaOf } from '../../../shared/catalog/data.js';
import { createInterpreter, type Draft, isSystemType } from '../../../shared/catalog/interpret.js';
import { TimeLimitError, withTimeLimit } from '../../../shared/catalog/time-limit.js';
import { InvalidEventError } from '../../../shared/contract/errors.js';
import type { BelfryEvent } from '../../../shared/producer/event.js';
import { SAMPLE_REFUND, sampleEvents } from '../../demo/sample.js';

const ENTRY_TIME_LIMIT_MS = 1000;

type Schema = z.core.JSONSchema.JSONSchema;

interface TrialEvent {
  type: string;
  data: unknown;
}

/** What the printed commands publish, and the account whose inbox then shows it. */
export interface Trial {
  events: TrialEvent[];
  account: string;
}

/** The notification that an event would give, or undefined if the catalog refuses it. */
function tryEvent(catalog: Catalog, { type, data }: TrialEvent): Draft | undefined {
  const interpret = createInterpreter(catalog, { locale: 'en', timeZone: 'UTC' });
  try {
    return withTimeLimit(ENTRY_TIME_LIMIT_MS, () => {
      const meaning = interpret(type, JSON.parse(JSON.stringify(data)));
      if (meaning.kind !== 'notification') return undefined;
      // A template may refuse the values too.
      meaning.text();
      return meaning;
    });
  } catch (error) {
    if (error instanceof InvalidEventError || error instanceof TimeLimitError) return undefined;
    throw error;
  }
}

/** The demo's sample events that fit the catalog. There are none if it leaves out the built-in types. */
export function sampleFor(catalog: Catalog, locale: string): BelfryEvent[] {
  const events = sampleEvents(locale);
  if (!events.every(({ type }) => isSystemType(type) || catalog.entries.has(type))) return [];
  // A team's entry that replaces a built-in one may need other fields.
  return events.filter((event) => isSystemType(event.type) || tryEvent(catalog, event));
}

/** A likely value for a schema. Its ids all differ, so that an actor who is left out is not also the recipient. */
function exampleOf(schema: Schema, ids = { last: 0 }): unknown {
  if (schema.anyOf) return exampleOf(Object(schema.anyOf[0]), ids);
  if (schema.enum) return schema.enum[0];
  const nextMonth = new Date(Date.now() + 30 * 86_400_000).toISOString();
  if (schema.title === 'time' || schema.format === 'date-time') return nextMonth;
  if (schema.title === 'day') return nextMonth.slice(0, 10);
  if (schema.type === 'boolean') return true;
  if (schema.title === 'text' || schema.type === 'string') return 'Example';
  if (schema.type === 'array') return [exampleOf(Object(schema.items), ids)];
  if (schema.type !== 'object') return ++ids.last;
  const fields = (schema.required ?? []).map((name) => [name, exampleOf(Object(schema.properties?.[name]), ids)]);
  return Object.fromEntries(fields);
}

/** The event alone if it names an account; otherwise after the directory events that put one in its audience. */
function trialOf(event: TrialEvent, { accounts, except, roles, groups, everyone }: Draft['audience']): Trial[] {
  const named = accounts.find((id) => !except.accounts.includes(id));
  if (named) return [{ events: [event], account: named }];
  if (roles.length + groups.length === 0 && everyone !== 'account') return [];
  const person = { account_id: 'trial', version: 1 };
  const directory = [
    { type: 'directory.account.changed', data: { ...person, enabled: true, roles } },
    ...groups.map((group) => ({ type: 'directory.member.changed', data: { ...person, group, member: true } })),
  ];
  return [{ events: [...directory, event], account: person.account_id }];
}

/** The shortest way that was found to notify an account with this catalog. */
export function findTrial(catalog: Catalog): Trial | undefined {
  const examples = Array.from(catalog.entries, ([type, { data }]) => ({ type, data: exampleOf(jsonSchemaOf(data)) }));
  const trials = [SAMPLE_REFUND, ...examples].flatMap((event) => {
    const draft = tryEvent(catalog, event);
    return draft ? trialOf(event, draft.audience) : [];
  });
  return trials.find((trial) => trial.events.length === 1) ?? trials[0];
}
