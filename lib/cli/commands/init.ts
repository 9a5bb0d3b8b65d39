import { Option, type Command } from 'commander';
import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, UserError } from '../../spec/errors';
import { appFiles, dependenciesOf, projectFiles, REWARD_KINDS } from '../init/files';
import { packSelf, tarballName } from '../init/tarball';
import { print, printJson, progress, type Io } from '../io';
import { formatOption } from '../options';

interface Options {
  readonly reward: string;
  readonly library?: string;
  readonly format: string;
}

const NEXT_STEPS = [
  'npm install',
  'npx cdktf synth',
  'npx rlft review',
  'npx rlft score --responses data/made-up-responses.jsonl',
];

export function register(program: Command, io: Io): void {
  program
    .command('init')
    .description('write a small working app; nothing is overwritten')
    .argument('<dir>', 'where to write it')
    .addOption(new Option('--reward <kind>', 'the kind of reward').choices(REWARD_KINDS).default('node'))
    .option(
      '--library <spec>',
      'where npm gets this library, such as a git URL (default: a copy of this one, in vendor/)',
    )
    .addOption(formatOption())
    .action((dir: string, options: Options) => {
      const { written, kept } = writeApp(dir, options, io);
      if (options.format === 'json') return printJson(io, { written, kept });
      print(io, `Wrote ${written.join(', ')} in ${dir}.`);
      if (kept.length > 0) print(io, `Kept your ${kept.join(', ')}.`);
      print(
        io,
        `\nNext, in that folder (none of this needs a Google account):\n${NEXT_STEPS.map((step) => `  ${step}`).join('\n')}`,
      );
    });
}

function writeApp(dir: string, options: Options, io: Io): { written: string[]; kept: string[] } {
  const exists = (name: string): boolean =>
    onDisk(dir, () => lstatSync(join(dir, name), { throwIfNoEntry: false }) !== undefined);
  const files: Record<string, string | Buffer> = appFiles(options.reward);
  const taken = Object.keys(files).filter(exists);
  if (taken.length > 0)
    throw new UserError(
      `${dir} already has ${taken.join(', ')}, so nothing was written. Choose another folder.`,
    );

  const vendored = `vendor/${tarballName()}`;
  const name =
    basename(resolve(dir))
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '') || 'tuning-app';
  const project = Object.entries(projectFiles(name, options.library ?? `file:${vendored}`));
  const kept = project.map(([path]) => path).filter(exists);
  Object.assign(files, Object.fromEntries(project.filter(([path]) => !kept.includes(path))));
  if (kept.includes('package.json')) {
    const { dependencies, devDependencies } = dependenciesOf('');
    progress(
      io,
      `Your package.json needs: ${Object.keys({ ...dependencies, ...devDependencies }).join(', ')}.`,
    );
  } else if (!options.library && !exists(vendored)) {
    files[vendored] = packSelf(io.env);
  }

  onDisk(dir, () => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content, { flag: 'wx' });
    }
  });
  return { written: Object.keys(files), kept };
}

function onDisk<T>(dir: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new UserError(`The app cannot be written in ${dir}: ${messageOf(error)}. Choose another folder.`);
  }
}
