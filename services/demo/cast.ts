// Who and what the demo is about. The server and the page both read this.
import type { Family } from 'belfry/inbox';

/** The people one can sign in as. An account and a customer may have the same id: their inboxes are apart. */
export const PEOPLE = {
  owner: { family: 'admin', id: '1', roles: [] },
  finance: { family: 'admin', id: '2', roles: ['finance'] },
  operator: { family: 'admin', id: '3', roles: ['ops'] },
  customer: { family: 'customer', id: '1', roles: [] },
} as const satisfies Record<string, { family: Family; id: string; roles: string[] }>;
export type Person = keyof typeof PEOPLE;

/** The languages of the demo's own page. */
export type Language = 'zh-CN' | 'en';

/** The shop owner's shop. */
export const SHOP_ID = '7';

/** A refund that exists from the start, so that the sample events of `belfry dev` lead somewhere. */
export const SAMPLE_REFUND_ID = '1001';

/** The kinds of record that this service keeps, and has a page for. */
export const RECORD_TYPES = [
  'refund_detail',
  'wecom_approval_detail',
  'card_detail',
  'expiring_asset_list',
  'shop_funds_overview',
  'audit_integration',
] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

/** A business record, as its page shows it. */
export interface BusinessRecord {
  id: string;
  amount_fen: number | null;
  updated_at: string;
}

/** The buttons of everyday business, and whom the catalog's rules will reach. */
export const BUSINESS_ACTIONS = {
  refund: ['owner', 'customer'],
  revoke: ['owner', 'finance'],
  expire: ['owner', 'customer'],
  spend: ['owner'],
  sync: ['operator'],
  overdraw: [],
} as const satisfies Record<string, Person[]>;

/** The buttons that show threads and withdrawal, and whose inbox each one changes. */
export const FLOOD_ACTIONS = {
  outage: ['operator'],
  topUp: ['owner'],
  announce: ['owner', 'finance', 'operator'],
  withdraw: ['owner', 'finance', 'operator'],
} as const satisfies Record<string, Person[]>;

/** Every button. */
export const ACTIONS = { ...BUSINESS_ACTIONS, ...FLOOD_ACTIONS };
export type Action = keyof typeof ACTIONS;

/** How a transaction ended, and the events that it published before that. */
export interface ActionResult {
  committed: boolean;
  events: { event_id: string; type: string }[];
}

/** Whether `name` is one of the object's own keys. */
export function isKeyOf<Keys extends object>(keys: Keys, name: string): name is keyof Keys & string {
  return Object.hasOwn(keys, name);
}
