/** Bundles the programs that run outside the user's synth into dist/bundles. */
import { buildSync, type BuildOptions } from 'esbuild';
import { join } from 'node:path';

const root = join(__dirname, '..');
const out = join(root, 'dist', 'bundles');

function bundle(entry: string, name: string, options: BuildOptions = {}): void {
  buildSync({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile: join(out, name),
    bundle: true,
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
    ...options,
  });
}

// .cjs, because the copy in cdktf.out may sit under a package.json of type "module".
bundle('lib/lifecycle/main.ts', 'lifecycle.cjs');
