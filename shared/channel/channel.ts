import { readDirectory } from '../audience/directory.js';
import { findRecipients } from '../audience/recipients.js';
import { expandGroups } from '../audience/sql/expand-groups.js';
import { parseVariant } from '../audience/variant.js';
import { buildCatalog, defaultsOf, type TeamCatalog } from '../catalog/catalog.js';
import type { Details, Text } from '../catalog/entry.js';
import { createInterpreter } from '../catalog/interpret.js';
import { DEFAULT_LOCALE, toLocale } from '../catalog/locale.js';
import { toTimeZone } from '../catalog/time-zone.js';
import { DEAD_LETTER_TYPE, type RecipientKind, type Severity } from '../contract/constants.js';
import { formatEvent, readEncoded } from '../contract/envelope.js';
import { Database } from '../postgres/client/database.js';
import { encodeEvent } from '../producer/encode.js';
import { Settings } from '../runtime/settings.js';

/** Expanding "everyone" in a large directory takes seconds. */
const DEADLINE_MS = 60_000;

/** Give a channel what the writer has as `DATABASE_URL`, `CATALOG`, `LOCALE` and `TIME_ZONE`. */
export interface ChannelOptions {
  databaseUrl: string;
  /** The default export of the catalog module. */
  catalog?: TeamCatalog;
  locale?: string;
  timeZone?: string;
}

/** What the writer would write for one recipient. */
export interface Delivery extends Text {
  event_id: string;
  type: string;
  category: string;
  severity: Severity;
  recipient_kind: RecipientKind;
  recipient_id: string;
  /** The recipient's own, or else the default. */
  locale: string;
  time_zone: string;
  /** Whether the recipient has muted the type. Never true of a critical notification. */
  muted: boolean;
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
  expires_at: string | null;
  /** These two only if the row has them. */
  tenant?: string;
  details?: Details;
}

/** Works out recipients and text as the writer does. It writes nothing. */
export interface Channel {
  /**
   * One delivery for each recipient of an event, from the directory as it is now; none for an event that notifies
   * nobody. It throws an `InvalidEventError`, before the first delivery, where the writer would fail the event.
   */
  deliveries(event: unknown): AsyncIterable<Delivery>;
  /** Closes the connections to the database. */
  close(): Promise<void>;
}

/** Opens a channel. It connects when it is first used. */
export function createChannel(options: ChannelOptions): Channel {
  const settings = new Settings({
    DATABASE_URL: options.databaseUrl,
    // They gain a channel nothing, and not every pooler takes them.
    DATABASE_PREPARED_STATEMENTS: 'off',
    LOCALE: options.locale,
    TIME_ZONE: options.timeZone,
  });
  const catalog = buildCatalog(options.catalog);
  const defaults = defaultsOf(catalog, settings);
  const interpreter = createInterpreter(catalog, defaults);
  const database = new Database(settings, { deadlineMs: DEADLINE_MS });

  async function* deliveries(event: unknown): AsyncGenerator<Delivery> {
    const { event_id, type, data } = readEncoded(formatEvent(encodeEvent(event)));
    if (type === DEAD_LETTER_TYPE) return;
    const draft = interpreter(type, data);
    if (draft.kind !== 'notification') return;
    const { listed, large } = findRecipients(type, draft, await readDirectory(database, [draft]));
    const recipients = large ? listed.concat(await expandGroups(database, large)) : listed;

    const wordings = new Map<string | null, Pick<Delivery, 'locale' | 'time_zone' | 'title' | 'body'>>();
    for (const variant of new Set([null, ...recipients.map((recipient) => recipient.variant)])) {
      const { locale, timeZone } = parseVariant(variant);
      wordings.set(variant, {
        locale: toLocale(locale) ?? defaults.locale ?? DEFAULT_LOCALE,
        time_zone: toTimeZone(timeZone) ?? defaults.timeZone,
        ...draft.text(locale, timeZone),
      });
    }

    const { category, severity, ref_type, ref_id, ref_key, expires_at, tenant, details } = draft;
    const optional = { ...(tenant && { tenant }), ...(details && { details }) };
    const common = { event_id, type, category, severity, ref_type, ref_id, ref_key, expires_at, ...optional };
    for (const { kind, id, variant, muted } of recipients) {
      yield { ...common, recipient_kind: kind, recipient_id: id, muted, ...wordings.get(variant) } as Delivery;
    }
  }

  return { deliveries, close: () => database.close() };
}
