import { LIMITS, type RecipientKind } from '../contract/constants.js';
import { isEventId, isEventType } from '../contract/envelope.js';
import { InvalidEventError } from '../contract/errors.js';
import type { Catalog } from './catalog.js';
import type { Data, Shape, SystemType } from './data.js';
import type { Entry } from './entry.js';
import { field, toFlag } from './field.js';
import { ON, printable } from './field-schemas.js';
import { among, createStrictReader, has, mentions, none, type Refusal, sentAs, strictSchemaOf } from './refusals.js';

/** The type of the event that hides notifications. */
export const WITHDRAWAL_TYPE = 'notification.withdrawn';

/** The type of the event that marks notifications read. */
export const RESOLUTION_TYPE = 'notification.resolved';

/** The type of the event in which `belfry withdraw --type` names many events. One for each would cost three times as much. */
export const WITHDRAWALS_TYPE = 'belfry.withdrawals';

/** What is done to the rows that a selector selects: they are deleted, hidden or marked read. */
export const ACTIONS = ['erasure', 'withdrawal', 'resolution'] as const;
export type Action = (typeof ACTIONS)[number];

/** Selects the rows that have all of these values. */
export interface Selector {
  event_id?: string;
  /** Any one of these. */
  event_ids?: string[];
  type?: string;
  target_type?: string;
  target_id?: string;
  tenant?: string;
  recipient_kind?: RecipientKind;
  recipient_id?: string;
}

/** What an erasure, a withdrawal or a resolution asks for. */
export interface Selection {
  kind: 'selection';
  action: Action;
  selector: Selector;
}

/** The fields of a withdrawal or a resolution. An erasure has one of them. */
const FIELDS = {
  event_id: field.verbatim().optional(),
  type: field.verbatim().optional(),
  target_type: field.verbatim().optional(),
  target_id: field.targetId().optional(),
  tenant: field.id().optional(),
  all_tenants: field.flag().optional(),
  account_id: field.id().optional(),
  customer_id: field.id().optional(),
};

function toSelector({ account_id, customer_id, all_tenants: _, ...values }: Partial<Data<typeof FIELDS>>): Selector {
  const selector: Selector = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
  if (account_id) return { ...selector, recipient_kind: 'account', recipient_id: account_id };
  if (customer_id) return { ...selector, recipient_kind: 'personal_customer', recipient_id: customer_id };
  return selector;
}

function selectionType<Fields extends Shape>(
  action: Action,
  fields: Fields,
  refusals: Refusal[] = [],
): SystemType<Fields, Selection> {
  const read = createStrictReader(fields, refusals);
  return {
    fields,
    read: (data) => ({ kind: 'selection', action, selector: toSelector(read(data)) }),
    schema: () => strictSchemaOf(fields, refusals),
  };
}

const lacks = (...names: string[]): Refusal[1] => none(...names.map(has));
const usableEventId = sentAs('event_id', isEventId, { type: 'string', pattern: printable(LIMITS.eventIdLength) });
const allTenants = sentAs('all_tenants', (value) => toFlag(value) === true, ON);
const namesNoPerson = lacks('account_id', 'customer_id');
const namesNoSubject = lacks('event_id', 'target_id');

const ONE_FORM = 'data must have event_id; or target_id with type or target_type; or tenant with a person.';
const TARGET_KEYS = ['type', 'target_type', 'target_id'];

/** Data that has none of the forms of a selector, or more than one. */
const MALFORMED: Refusal[] = [
  ...TARGET_KEYS.map((key): Refusal => [`data must have event_id or ${key}, but not both.`, has('event_id'), has(key)]),
  ['data must have account_id or customer_id, but not both.', has('account_id'), has('customer_id')],
  ['data must have tenant or all_tenants, but not both.', has('tenant'), allTenants],
  [
    `data.event_id must be an event's id: a string of 1 to ${LIMITS.eventIdLength} printable characters.`,
    has('event_id'),
    none(usableEventId),
  ],
  ...TARGET_KEYS.map((key): Refusal => ['data.target_id is missing.', namesNoSubject, mentions(key)]),
  [ONE_FORM, namesNoSubject, lacks('tenant')],
  [ONE_FORM, namesNoSubject, namesNoPerson],
  [ONE_FORM, has('target_id'), lacks('type', 'target_type')],
];

const unset = (key: string, ...where: Refusal[1][]): Refusal => [
  `data.${key} is unset, and without it more would be selected. Give it a value, or leave the key out.`,
  mentions(key),
  ...where,
];

/** A key that was meant to narrow the selector, and whose value reads as absent. */
const UNSET: Refusal[] = [
  unset('account_id', namesNoPerson),
  unset('customer_id', namesNoPerson),
  unset('tenant', none(has('tenant'), allTenants)),
  unset('type', has('target_id'), lacks('type')),
  unset('event_id', namesNoSubject),
];

/** Targets that this catalog lacks, or of which it has more than one with the same id. */
function unclearTargets({ entries, targetTypes }: Catalog): Refusal[] {
  const typesWhere = (test: (entry: Entry) => unknown): string[] =>
    [...entries].filter(([, entry]) => test(entry)).map(([type]) => type);
  const withSeveralKinds = typesWhere((entry) => (entry.targetTypes?.length ?? 0) > 1);
  const withTenants = typesWhere((entry) => entry.tenant);
  const kindsWithTenants = [...entries.values()].flatMap((entry) =>
    entry.tenant && entry.target ? (entry.targetTypes ?? [...targetTypes]) : [],
  );
  const anyTenant = none(has('tenant'), allTenants);
  const needsTenant = 'data needs tenant, or all_tenants: true, since several tenants may have this target.';
  return [
    [
      'data.type is unknown: it is not an event type of the catalog.',
      has('type'),
      none(among('type', [...entries.keys()])),
    ],
    [
      'data.target_type is unknown: it is not a target type of the catalog.',
      has('target_type'),
      none(among('target_type', [...targetTypes])),
    ],
    [
      'data.target_type is missing: this type leads to several kinds of target.',
      among('type', withSeveralKinds),
      lacks('target_type'),
    ],
    [needsTenant, anyTenant, among('type', withTenants)],
    [needsTenant, anyTenant, lacks('type'), among('target_type', [...new Set(kindsWithTenants)])],
  ];
}

/** The events that withdraw and resolve the notifications of a catalog, by type. */
export function selectionTypesOf(catalog: Catalog): Record<string, SystemType<typeof FIELDS, Selection>> {
  const refusals = [...MALFORMED, ...UNSET, ...unclearTargets(catalog)];
  return {
    [WITHDRAWAL_TYPE]: selectionType('withdrawal', FIELDS, refusals),
    [RESOLUTION_TYPE]: selectionType('resolution', FIELDS, refusals),
  };
}

/** Reads `{type, event_ids}`. */
export function readWithdrawals({ type, event_ids, ...others }: Record<string, unknown>): Selection {
  const hasIds = Array.isArray(event_ids) && event_ids.length > 0 && event_ids.every(isEventId);
  if (!hasIds || !isEventType(type) || Object.keys(others).length > 0) {
    throw new InvalidEventError('data must have event_ids, a list of the ids of events, their type, and nothing else.');
  }
  return { kind: 'selection', action: 'withdrawal', selector: { type, event_ids } };
}

/** The events that erase a person or a tenant, by type. */
export const ERASURE_TYPES = {
  'directory.account.erased': selectionType('erasure', { account_id: field.id() }),
  'directory.customer.erased': selectionType('erasure', { customer_id: field.id() }),
  'directory.tenant.erased': selectionType('erasure', { tenant: field.id() }),
};

/** Whether events of this type erase a person or a tenant. */
export function isErasureType(type: string | null): boolean {
  return Object.hasOwn(ERASURE_TYPES, type ?? '');
}
