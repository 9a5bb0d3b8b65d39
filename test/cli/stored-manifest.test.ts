import { join } from 'node:path';
import { rlft } from '../support/rlft';

// Written by the first release from examples/platform. Never regenerate it: a new format adds a folder.
const FORMAT_1 = join(__dirname, 'stored', 'format-1');

test('a manifest of format 1 is reviewed whole, and serves as the older side of a comparison', async () => {
  const { code, stdout } = await rlft([
    'review',
    '--out',
    FORMAT_1,
    '--against',
    FORMAT_1,
    '--format',
    'json',
  ]);
  const { jobs, grants } = JSON.parse(stdout);

  expect(code).toBe(0);
  expect(jobs).toMatchObject([
    {
      path: 'team/Explain',
      training: { examples: 400 },
      rewards: [{ name: 'correct' }, { name: 'clear' }, { name: 'brief' }],
    },
    { path: 'team/Sharpen', request: { preTunedModel: { tunedModelName: expect.stringContaining('${') } } },
  ]);
  expect(grants).toMatchObject([{ role: 'roles/storage.objectViewer' }]);
});
