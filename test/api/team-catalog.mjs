import { builtIn, defineCatalog, entry } from 'belfry/catalog';

export default defineCatalog({
  targetTypes: ['invoice_detail'],
  entries: { 'invoice.refunded': entry({ ...builtIn['refund.approved'], label: { en: 'Invoice refunded' } }) },
});
