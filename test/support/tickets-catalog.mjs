// The built-in catalog, and a help desk whose tickets belong to organisations.
import { defineCatalog, entry, field } from '../../dist/shared/catalog/index.js';

const ticket = entry({
  category: 'system',
  severity: 'info',
  label: { en: 'Ticket' },
  data: {
    org_id: field.id().optional(),
    ticket_id: field.targetId(),
    to: field.ids().optional(),
    group: field.group().optional(),
    shop: field.id().optional(),
    agent_name: field.text().optional(),
  },
  recipients: (data) => ({ accounts: data.to, groups: [data.group], shops: [data.shop] }),
  target: (data) => ({ type: 'ticket', id: data.ticket_id }),
  targetTypes: ['ticket'],
  thread: (data) => data.ticket_id,
  tenant: (data) => data.org_id ?? null,
  details: (data) => ({ agent_name: data.agent_name }),
  text: { en: (data) => ({ title: `Ticket ${data.ticket_id}`, body: 'Somebody has replied.' }) },
});

const { tenant: _tenant, details: _details, ...plain } = ticket;

export default defineCatalog({
  targetTypes: ['ticket'],
  entries: { 'ticket.replied': ticket, 'ticket.due': ticket, 'ticket.plain': plain },
});
