// A catalog that uses every kind of audience, for the writer's tests.
import { defineCatalog, entry, field, z } from '../../dist/shared/catalog/index.js';

const note = {
  severity: 'info',
  label: { en: 'Note' },
  data: {
    to: z.any(),
    task: field.targetId().optional(),
    at: field.time().optional(),
    urgent: field.flag().optional(),
  },
  recipients: (data) => data.to,
  target: (data) => data.task && { type: 'task', id: data.task },
  thread: (data) => data.task,
  severityOf: (data) => (data.urgent ? 'critical' : undefined),
  canMute: true,
  text: {
    en: (data, { time }) => ({ title: 'Note', body: data.at ? time(data.at) : 'Hello' }),
    de: (data, { time }) => ({ title: 'Notiz', body: data.at ? time(data.at) : 'Hallo' }),
  },
};

export default defineCatalog({
  categories: {
    open: { label: { en: 'Open' }, keptDays: 30, customers: true },
    internal: { label: { en: 'Internal' }, keptDays: 400 },
  },
  targetTypes: ['task'],
  entries: {
    'note.open': entry({ ...note, category: 'open' }),
    'note.internal': entry({ ...note, category: 'internal' }),
  },
});
