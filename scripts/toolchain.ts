/** Finds or installs what the deploy tests need, into .toolchain. Run again, it installs only what is missing. */
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import {
  findToolchain,
  GOOGLE_PROVIDER_VERSION,
  onPath,
  PATHS,
  WHAT_TO_INSTALL,
} from '../test/local-cloud/toolchain';

function run(command: string, args: string[], options: object = {}): boolean {
  const result = spawnSync(command, args, { encoding: 'utf8', ...options });
  if (result.status !== 0) {
    console.error(
      `${command} ${args.join(' ')} failed:\n${result.error?.message ?? result.stderr.slice(-1500)}`,
    );
  }
  return result.status === 0;
}

function fromCondaForge(packages: string[]): void {
  if (packages.length === 0 || !onPath('micromamba')) return;
  console.error(`Installing ${packages.join(', ')} from conda-forge`);
  const verb = existsSync(join(PATHS.conda, 'conda-meta')) ? 'install' : 'create';
  run('micromamba', [
    verb,
    '-y',
    '-q',
    '-p',
    PATHS.conda,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ]);
}

/** `terraform init` leaves the providers in the layout of a mirror. */
function fromRegistry(terraform: string): void {
  console.error('Installing the providers with terraform init');
  const providers = {
    google: { source: 'hashicorp/google', version: GOOGLE_PROVIDER_VERSION },
    external: { source: 'hashicorp/external' },
  };
  mkdirSync(PATHS.init, { recursive: true });
  writeFileSync(
    join(PATHS.init, 'main.tf.json'),
    JSON.stringify({ terraform: { required_providers: providers } }),
  );
  run(terraform, ['init', '-input=false', '-no-color'], {
    cwd: PATHS.init,
    env: { ...process.env, CHECKPOINT_DISABLE: '1' },
  });
}

function installTerraform(): void {
  const found = findToolchain();
  fromCondaForge([
    ...(found.terraform ? [] : ['terraform']),
    ...(found.mirror
      ? []
      : [`terraform-provider-google=${GOOGLE_PROVIDER_VERSION}`, 'terraform-provider-external']),
  ]);
  if (!found.tofu) fromCondaForge(['opentofu']);
  const { terraform, mirror: installed } = findToolchain();
  if (terraform && !installed) fromRegistry(terraform);

  const { mirror } = findToolchain();
  if (mirror) shareWithOpenTofu(mirror);
}

/** OpenTofu looks under its own registry's name, and follows a link only at a platform's folder. */
function shareWithOpenTofu(mirror: string): void {
  const providers = join(mirror, 'registry.terraform.io');
  for (const path of readdirSync(providers, { recursive: true, encoding: 'utf8' })) {
    const link = join(mirror, 'registry.opentofu.org', path);
    if (path.split(sep).length !== 4 || existsSync(link)) continue;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(relative(dirname(link), join(providers, path)), link, 'dir');
  }
}

function installPython(): void {
  const requirements = join(__dirname, 'requirements.txt');
  const wanted = readFileSync(requirements, 'utf8');
  if (existsSync(PATHS.venvStamp) && readFileSync(PATHS.venvStamp, 'utf8') === wanted) return;
  if (!onPath('python3')) return;
  console.error("Installing Python's Functions Framework into a virtual environment");
  rmSync(PATHS.venv, { recursive: true, force: true });
  const installed =
    run('python3', ['-m', 'venv', PATHS.venv]) &&
    run(join(PATHS.venv, 'bin', 'python'), ['-m', 'pip', 'install', '-q', '-r', requirements]);
  if (installed) writeFileSync(PATHS.venvStamp, wanted);
}

mkdirSync(PATHS.root, { recursive: true });
installTerraform();
if (!process.argv.includes('--terraform-only')) installPython();

const { terraform, mirror } = findToolchain();
if (!terraform || !mirror) console.error(`\n!!! ${WHAT_TO_INSTALL.terraform}\n`);
