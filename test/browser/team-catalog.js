// A catalog that shares nothing with the built-in one.
import { defineCatalog, entry, field } from 'belfry/catalog';

export default defineCatalog({
  builtIn: false,
  categories: {
    comment: { label: { en: 'Comments', de: 'Kommentare' }, keptDays: 90, icon: 'comment' },
    invoice: { label: { en: 'Invoices', de: 'Rechnungen' }, keptDays: 90, tab: { en: 'Billing', de: 'Abrechnung' } },
    payment: { label: { en: 'Payments', de: 'Zahlungen' }, keptDays: 90, tab: { en: 'Billing', de: 'Abrechnung' } },
  },
  entries: {
    'comment.added': entry({
      category: 'comment',
      severity: 'info',
      label: { en: 'New comment', de: 'Neuer Kommentar' },
      data: { account_id: field.id() },
      recipients: (data) => ({ accounts: [data.account_id] }),
      text: { en: () => ({ title: 'New comment', body: 'Some text.' }) },
    }),
  },
});
