import { render } from 'lit';
import { apiHasMoved } from './api.js';
import { Model } from './model.js';
import { pageView } from './page-view.js';

const CHECK_API_EVERY_MS = 2000;

const model: Model = new Model((navigated) => {
  document.documentElement.lang = model.language;
  document.title = model.words.name;
  render(pageView(model), document.body);
  if (!navigated) return;
  // The inbox brings back its own scroll position and focus once its list has loaded.
  scrollTo(0, 0);
  const start = document.getElementById('record-title') ?? document.getElementById('page');
  start?.focus({ preventScroll: true });
});

addEventListener('popstate', () => model.load(true));

// `belfry dev` may come back with its API on another port, which only a new page's Content-Security-Policy allows.
setInterval(async () => {
  if (model.inbox.getState().connection === 'stale' && (await apiHasMoved())) location.reload();
}, CHECK_API_EVERY_MS);

await model.start();
