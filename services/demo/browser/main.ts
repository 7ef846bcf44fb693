import { render } from 'lit';
import { call } from './api.js';
import { Model } from './model.js';
import { pageView } from './page-view.js';
import { rememberedLanguage } from './remembered.js';
import { WORDS } from './words.js';

const CHECK_API_EVERY_MS = 2000;

const fetchApiUrl = async (): Promise<string> => (await call<{ apiUrl: string }>('GET', '/config')).apiUrl;

/** Tries until the demo's service answers. The language goes first, so that the inbox opens on samples in it. */
async function connect(notice: HTMLElement): Promise<string> {
  const language = rememberedLanguage();
  for (;;) {
    try {
      await call('PUT', `/language?locale=${language}`);
      return await fetchApiUrl();
    } catch {
      notice.lang = language;
      notice.textContent = WORDS[language].stories.failed;
      await new Promise((resolve) => setTimeout(resolve, CHECK_API_EVERY_MS));
    }
  }
}

/** A double click or a held Enter is one press, also when the first was done before the second came. */
function ignoreRepeat(event: MouseEvent | KeyboardEvent): void {
  const isRepeat = 'key' in event ? event.key === 'Enter' && event.repeat : event.detail > 1;
  if (!isRepeat || !(event.target as Element).closest('button')) return;
  event.preventDefault();
  event.stopPropagation();
}

const notice = document.getElementById('starting') as HTMLElement;
const apiUrl = await connect(notice);
notice.remove();

const model: Model = new Model(apiUrl, (navigated) => {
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
addEventListener('click', ignoreRepeat, true);
addEventListener('keydown', ignoreRepeat, true);

// `belfry dev` may come back with its API on another port, which only a new page's Content-Security-Policy allows.
setInterval(async () => {
  if (model.inbox.getState().connection !== 'stale') return;
  if ((await fetchApiUrl().catch(() => apiUrl)) !== apiUrl) location.reload();
}, CHECK_API_EVERY_MS);

await model.load(model.onRecordPage);
