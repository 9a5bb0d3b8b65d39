import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT, tempFolder } from './files';

export const EXAMPLE_APPS = readdirSync(join(ROOT, 'examples'));

/** Runs an example as `cdktf synth` would, on the built package. Its output and state go to a new folder. */
export function synthExample(name: string): string {
  const folder = tempFolder({ 'package.json': '{ "name": "cdktf-gemini-rlft" }' });
  const tsx = pathToFileURL(require.resolve('tsx')).href;
  // With no PATH, a synth that needed Terraform, Docker or Python would fail.
  execFileSync(process.execPath, ['--import', tsx, join(ROOT, 'examples', name, 'main.ts')], {
    cwd: folder,
    env: { PATH: '' },
  });
  return folder;
}
