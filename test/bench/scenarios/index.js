import { alternating, everyone, memberships, variants } from './audiences.js';
import { directorySync, operatorCommands, startUp, stats, withdrawType } from './commands.js';
import { drainMuted, drainOne, drainTenants, drainTwenty, heldVacuum, pgBossSettings, role } from './drains.js';
import { idle, memory } from './footprint.js';
import { busyInboxes, deepPages, heavyInbox, heavySearch, heavyThreads } from './heavy-inbox.js';
import { inboxActions, inPage } from './inbox-actions.js';
import { janitor } from './janitor.js';
import { latency } from './latency.js';
import { deliveries, erasure, holds } from './operations.js';
import { producerBatch, publishInTransaction } from './publishing.js';
import {
  count,
  countsByTenant,
  dots,
  filters,
  list,
  markRead,
  summary,
  target,
  tenantCount,
  tenantList,
  threaded,
} from './reads.js';
import { newProviderTokens, newTokens, providerTokens } from './tokens.js';
import { unread } from './unread.js';
import { bulks, reminders, remindersDue, remindersWaiting } from './waiting.js';
import { selectors, withdrawals } from './withdrawals.js';

const MAIN = ['main'];
const SCALING = ['main', 'scaling'];
const ALSO = ['also'];

/** Every scenario, in the order of a full run. Those of `main` have a figure that they must reach. */
export const SCENARIOS = [
  ['drain-1', SCALING, drainOne, 'drain events of 1 recipient'],
  ['drain-20', SCALING, drainTwenty, 'drain events of 20 recipients'],
  ['drain-muted', MAIN, drainMuted, 'drain while a tenth of the accounts mute a type'],
  ['drain-tenants', MAIN, drainTenants, 'drain events that have a tenant and details'],
  ['latency', MAIN, latency, 'from commit to readable, at 1,000 events a second'],
  ['role', MAIN, role, 'one event to a large role'],
  ['everyone', MAIN, everyone, 'one event to every account, in many languages and zones'],
  ['memberships', MAIN, memberships, 'membership events against account snapshots'],
  ['alternating', MAIN, alternating, 'account snapshots that alternate with events to a role'],
  ['variants', MAIN, variants, 'comments to a group with thousands of languages and zones'],
  ['reminders', MAIN, reminders, 'how late a reminder is'],
  ['reminders-waiting', MAIN, remindersWaiting, 'the drain and the idle CPU, while very many reminders wait'],
  ['reminders-due', MAIN, remindersDue, 'very many reminders that fall due at once'],
  ['bulks', MAIN, bulks, 'a live event behind bulk ones'],
  ['withdrawals', SCALING, withdrawals, 'withdraw a large event, and by target'],
  ['selectors', SCALING, selectors, 'many selectors of one target, leaving a tenant, and erasing one'],
  ['withdraw-type', SCALING, withdrawType, "withdraw a type's recent events with the command"],
  ['stats', SCALING, stats, 'the figures of a week, for each type'],
  ['publish', MAIN, publishInTransaction, 'belfry_publish in a business transaction'],
  ['count', SCALING, count, 'unread-count'],
  ['summary', SCALING, summary, 'unread-summary'],
  ['list', SCALING, list, 'the first page of the list, with its total'],
  ['threaded', MAIN, threaded, 'the first threaded page, against the plain one'],
  ['tenant-count', MAIN, tenantCount, 'unread-count, held to a tenant'],
  ['tenant-list', MAIN, tenantList, 'the first page with details, held to a tenant'],
  ['counts-by-tenant', MAIN, countsByTenant, 'unread-counts by tenant, for a switcher'],
  ['dots', MAIN, dots, 'unread-counts for 50 targets'],
  ['mark-read', SCALING, markRead, 'mark a different unread row with each request'],
  [
    'provider-tokens',
    MAIN,
    providerTokens,
    "unread-count with 200,000 of an identity provider's RS256 tokens, in turn",
  ],
  [
    'new-provider-tokens',
    MAIN,
    newProviderTokens,
    'unread-count with an RS256 token never seen before at each request',
  ],
  ['new-tokens', MAIN, newTokens, 'unread-count with an HS256 token never seen before at each request'],
  ['heavy-inbox', MAIN, heavyInbox, 'one recipient with very many unread'],
  ['heavy-threads', MAIN, heavyThreads, 'the first threaded page of a very large inbox'],
  ['heavy-search', MAIN, heavySearch, 'a search in a very large inbox'],
  ['busy-inboxes', MAIN, busyInboxes, 'the count of 2,100 rows, beside twelve very large inboxes'],
  ['janitor', MAIN, janitor, 'a pass that deletes half of the table'],
  ['unread', MAIN, unread, "belfry/channel's unread rows of very many people, and of one very large inbox"],
  ['memory', MAIN, memory, 'the memory of each service under load'],
  ['idle', MAIN, idle, 'the CPU that idle services use'],
  ['target', ALSO, target, 'the target route, with its access check'],
  ['filters', ALSO, filters, 'filtered lists and later pages of ordinary inboxes'],
  ['deep-pages', ALSO, deepPages, 'filtered lists and deep pages of a very large inbox'],
  ['inbox-actions', ALSO, inboxActions, 'the archive, search, dots and arrivals, through the API and the store'],
  ['in-page', ALSO, inPage, 'the bell and the centre in Chromium, as elements and in React'],
  ['erasure', ALSO, erasure, 'erasing a person, by the command and by an event'],
  ['holds', ALSO, holds, 'hold, release, status --wait and discarding, with few and with many events'],
  ['deliveries', ALSO, deliveries, "belfry/channel's deliveries, to one person and to a large role"],
  ['producer-batch', ALSO, producerBatch, 'many events in one business transaction'],
  ['directory-sync', ALSO, directorySync, 'loading, comparing and repairing a whole directory'],
  ['trace-status', ALSO, operatorCommands, 'trace and status on a large database'],
  ['start-up', ALSO, startUp, "the command's start-up"],
  ['held-vacuum', ALSO, heldVacuum, 'drain while a long transaction holds back vacuum'],
  ['pg-boss-settings', ['peers'], pgBossSettings, "pg-boss's drain at several batch sizes and concurrencies"],
].map(([name, groups, run, about]) => ({ name, groups, run, about }));
