import { join } from 'node:path';

/** The path of a file that the build put in dist/bundles. The same from lib/ and from dist/. */
export function bundledFile(...names: string[]): string {
  return join(__dirname, '..', '..', 'dist', 'bundles', ...names);
}
