import { defineCatalog } from 'belfry/catalog';

export default defineCatalog({
  builtIn: false,
  categories: {
    comment: { label: { en: 'Comments' }, keptDays: 10 },
    order: { label: { en: 'Orders' }, keptDays: 30 },
    contract: { label: { en: 'Contracts' }, keptDays: 36_500 },
  },
  entries: {},
});
