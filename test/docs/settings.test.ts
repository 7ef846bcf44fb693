import { it } from 'vitest';
import { SETTINGS } from '../../shared/runtime/setting-schemas.js';
import { expectGenerated, table } from './generated.js';

it('lists every setting', async () => {
  const rows = Object.entries(SETTINGS).map(([name, setting]) => [
    `\`${name}\``,
    setting.default ? `\`${setting.default}\`` : '',
    setting.about,
  ]);
  await expectGenerated('settings.md', 'settings', table([['Setting', 'Default', 'Meaning'], ...rows]));
});
