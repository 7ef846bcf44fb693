// The help desk of tickets-catalog.mjs, with a reminder and a bulk type.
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

export default defineCatalog({
  ...tickets,
  entries: {
    ...tickets.entries,
    'ticket.reminder': { ...ticket, data, recipients, canMute: true, deliverAt: (given) => given.remind_at },
    'ticket.survey': { ...ticket, data, recipients, canMute: true, bulk: true },
  },
});
