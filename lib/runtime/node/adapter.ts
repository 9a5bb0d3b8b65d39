/** Puts the handler on Google's Functions Framework. */
import { readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { dirname, join } from 'node:path';
import { ARCHIVE_INDEX } from '../../spec/service';
import { startHandler } from './handler';
import { readSettings } from './settings';

/** This file is bundled into a folder of the archive, beside the worker. */
export async function start(): Promise<RequestListener> {
  const root = dirname(__dirname);
  const { entry } = JSON.parse(readFileSync(join(root, ARCHIVE_INDEX), 'utf8')) as { entry: string };
  const settings = readSettings({}, process.env);
  const module = join(root, entry);
  const args = [join(__dirname, 'worker.cjs'), module, `${settings.timeoutSeconds}`];
  const handler = await startHandler({ program: process.execPath, args, cwd: dirname(module) }, settings);

  let drains = false;
  return (request, response) => {
    // The framework exits at once on SIGTERM, by a listener that it adds only after loading this code.
    if (!drains) {
      drains = true;
      process
        .removeAllListeners('SIGTERM')
        .on('SIGTERM', () => void handler.close().then(() => process.exit(0)));
    }
    handler(request, response);
  };
}
