import { render } from 'lit';
import { Model } from './model.js';
import { pageView } from './page-view.js';

const model: Model = new Model((navigated) => {
  document.documentElement.lang = model.locale;
  document.title = model.words.name;
  render(pageView(model), document.body);
  if (!navigated) return;
  scrollTo(0, 0);
  document.getElementById('page')?.focus({ preventScroll: true });
});

addEventListener('popstate', () => model.load(true));
await model.load();
