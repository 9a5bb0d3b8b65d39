/** What only a real process shows. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, tempFolder } from '../support/files';
import { responses, single, snippet, stackOf } from './support';

test('an interrupted run leaves no temporary file and no half of its output', async () => {
  const folder = tempFolder();
  const out = stackOf(single(snippet('import time\nprint("at work", flush=True)\ntime.sleep(50)')));
  const args = ['score', '--out', out, ...responses(['2']), '--output', join(folder, 'scored.jsonl')];
  const child = spawn(process.execPath, [join(ROOT, 'dist', 'cli', 'main.js'), ...args], {
    env: { ...process.env, TMPDIR: folder },
  });
  await once(child.stderr, 'data');
  expect(readdirSync(folder)).toHaveLength(3);

  child.kill('SIGINT');

  expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
  expect(readdirSync(folder)).toEqual([]);
});
