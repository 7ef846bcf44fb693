// The help desk of tickets-catalog.mjs, with two reminders and a bulk type.
import { defineCatalog, field } from '../../dist/shared/catalog/index.js';
import tickets from './tickets-catalog.mjs';

const ticket = tickets.entries['ticket.replied'];
const data = {
  ...ticket.data,
  everyone: field.flag().optional(),
  remind_at: field.time().optional(),
  expires_at: field.time().optional(),
};
const recipients = (given) => ({ ...ticket.recipients(given), everyone: given.everyone ? 'accounts' : undefined });

/** Reads the clock: it waits for so long, or until `remind_at` once the night has begun. */
function nudgeAt({ delay_ms, night_from, remind_at }) {
  const now = Date.now();
  if (delay_ms) return new Date(now + delay_ms);
  return night_from <= now && now < remind_at ? remind_at : null;
}
const nudgeData = { ...data, delay_ms: field.count().optional(), night_from: field.time().optional() };

export default defineCatalog({
  ...tickets,
  entries: {
    ...tickets.entries,
    'ticket.reminder': { ...ticket, data, recipients, canMute: true, deliverAt: (given) => given.remind_at },
    'ticket.nudge': { ...ticket, data: nudgeData, recipients, deliverAt: nudgeAt },
    'ticket.survey': { ...ticket, data, recipients, canMute: true, bulk: true },
  },
});
