/** Where the real tools are. `scripts/toolchain.ts` installs them. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const GOOGLE_PROVIDER_VERSION = '6.49.2';

const root = join(__dirname, '..', '..', '.toolchain');

export const PATHS = {
  root,
  conda: join(root, 'conda'),
  init: join(root, 'init'),
  venv: join(root, 'venv'),
  venvStamp: join(root, 'venv', 'installed.txt'),
};

export const WHAT_TO_INSTALL = {
  terraform:
    'Terraform or its providers are missing. Install Terraform 1.5 or later, or micromamba, and run `npm run toolchain`.',
  tofu: 'OpenTofu is missing. Install it, or micromamba, and run `npm run toolchain`.',
  python:
    "Python's Functions Framework is missing. Install Python 3.10 or later and run `npm run toolchain`.",
};

export interface Toolchain {
  readonly terraform?: string;
  readonly tofu?: string;
  /** A folder of providers in the layout of a filesystem mirror. */
  readonly mirror?: string;
  /** A Python that has the Functions Framework. */
  readonly python?: string;
}

export function onPath(program: string, ...moreFolders: string[]): string | undefined {
  return [...(process.env.PATH ?? '').split(delimiter), ...moreFolders]
    .filter(Boolean)
    .map((folder) => join(folder, program))
    .find((file) => existsSync(file));
}

export function findToolchain(): Toolchain {
  const providers = [join('google', GOOGLE_PROVIDER_VERSION), 'external'];
  return {
    terraform: onPath('terraform', join(PATHS.conda, 'bin')),
    tofu: onPath('tofu', join(PATHS.conda, 'bin')),
    mirror: [join(PATHS.conda, 'plugins'), join(PATHS.init, '.terraform', 'providers')].find((folder) =>
      providers.every((provider) => existsSync(join(folder, 'registry.terraform.io', 'hashicorp', provider))),
    ),
    python: existsSync(PATHS.venvStamp) ? join(PATHS.venv, 'bin', 'python') : undefined,
  };
}
