/** Bundles the user's entry file with its imports. */
import { dirname, join } from 'node:path';
import type * as Esbuild from 'esbuild';
import { UserError } from '../spec/errors';

/** Our helpers stay out of the bundle, whose bytes would otherwise hold the path of this package. */
export const HELPERS_IMPORT = '#rlft-runtime';

// The bundle is an ES module, and CommonJS code in it needs these. With `var`, the user may declare them too.
const COMMONJS_NAMES = [
  'import { createRequire as __rlftCreateRequire } from "node:module";',
  'import { dirname as __rlftDirname } from "node:path";',
  'import { fileURLToPath as __rlftPath } from "node:url";',
  'var require = __rlftCreateRequire(import.meta.url);',
  'var __filename = __rlftPath(import.meta.url);',
  'var __dirname = __rlftDirname(__filename);',
].join('\n');

export interface Bundle {
  readonly code: Buffer;
  /** The files that went into it, relative to the entry's folder. */
  readonly inputs: string[];
  /** Undefined for CommonJS, whose exports are known only when it runs. */
  readonly exports?: string[];
}

/** Loaded on first use, and without the worker thread that it would start for a synchronous build. */
function loadEsbuild(): typeof Esbuild {
  const { ESBUILD_WORKER_THREADS: before } = process.env;
  process.env.ESBUILD_WORKER_THREADS = '0';
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    return require('esbuild') as typeof Esbuild;
  } finally {
    if (before === undefined) delete process.env.ESBUILD_WORKER_THREADS;
    else process.env.ESBUILD_WORKER_THREADS = before;
  }
}

export function bundle(entry: string, externalPackages: readonly string[]): Bundle {
  const folder = dirname(entry);
  try {
    const { outputFiles, metafile } = loadEsbuild().buildSync({
      absWorkingDir: folder,
      entryPoints: [entry],
      outfile: 'bundle.mjs',
      write: false,
      metafile: true,
      bundle: true,
      platform: 'node',
      format: 'esm',
      // The oldest Node that may run it, which is the user's own under `rlft score`.
      target: 'node20',
      alias: { 'cdktf-gemini-rlft/runtime': HELPERS_IMPORT },
      external: [HELPERS_IMPORT, ...externalPackages],
      loader: { '.TS': 'ts', '.JS': 'js' },
      banner: { js: COMMONJS_NAMES },
      logLevel: 'silent',
    });
    const output = metafile.outputs['bundle.mjs']!;
    const exportsAll = /^(export \* from|__reExport\()/m.test(outputFiles[0]!.text);
    return {
      code: Buffer.from(outputFiles.find(({ path }) => path.endsWith('.mjs'))!.contents),
      inputs: Object.keys(metafile.inputs),
      exports:
        metafile.inputs[output.entryPoint!]?.format === 'cjs' || exportsAll ? undefined : output.exports,
    };
  } catch (error) {
    const { errors } = error as Partial<Esbuild.BuildFailure>;
    if (!errors?.length) throw error;
    const lines = errors.slice(0, 10).map((message) => describe(message, folder));
    throw new UserError([`The reward code ${entry} cannot be bundled:`, ...lines].join('\n'));
  }
}

function describe({ text, location }: Esbuild.Message, folder: string): string {
  const place = location ? `${join(folder, location.file)}:${location.line}:${location.column + 1}: ` : '';
  if (text.includes('".node" files')) return `${place}${text}. Name its package in externalPackages.`;
  if (text.startsWith('No loader')) return `${place}${text}. Name it in dataFiles and read it with fs.`;
  if (/^Could not resolve "[^.]/.test(text)) return `${place}${text}. Install the package.`;
  return place + text;
}
