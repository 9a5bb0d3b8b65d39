/** Bundles the programs that run outside the user's synth into dist/bundles. */
import { buildSync, type BuildOptions } from 'esbuild';
import { cpSync } from 'node:fs';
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

// What goes into the archive of a reward service.
bundle('lib/runtime/node/adapter.ts', 'node/adapter.cjs');
bundle('lib/runtime/node/worker.ts', 'node/worker.cjs');
bundle('lib/runtime/helpers.ts', 'node/helpers.cjs');
cpSync(join(root, 'lib', 'runtime', 'python'), join(out, 'python'), {
  recursive: true,
  filter: (path) => !path.endsWith('__pycache__'),
});

// .cjs, because the copy in cdktf.out may sit under a package.json of type "module".
bundle('lib/lifecycle/main.ts', 'lifecycle.cjs');
